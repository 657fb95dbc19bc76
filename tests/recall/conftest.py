from dated import on, vault, zone  # noqa: F401
