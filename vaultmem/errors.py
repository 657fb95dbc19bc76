"""How vaultmem tells its caller that something is wrong."""

from collections.abc import Iterable

_CONTROL_CODES = [*range(9), *range(11, 32), *range(127, 160)]  # all but the tab and the line feed
_DIRECTION_OVERRIDES = [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_SURROGATES = range(0xD800, 0xE000)
_UNPRINTABLE = dict.fromkeys(_CONTROL_CODES + _DIRECTION_OVERRIDES) | dict.fromkeys(_SURROGATES, "\ufffd")


class VaultError(Exception):
    """A failure that the user can mend. The message is one line: the cause, then the fix."""


def warn(message: str) -> None:
    """Report something that did not stop the call. It reaches stderr unless the program sets up logging."""
    import logging  # costs 5 ms, and most calls warn of nothing

    logging.getLogger("vaultmem").warning("vaultmem: %s", printable(message))


def counted(number: int, thing: str) -> str:
    """Such as "1 note" or "2,000 notes"."""
    if number == 1:
        return f"1 {thing}"
    return f"{number:,} {thing}s"


def either(words: Iterable[str]) -> str:
    """Such as "newer, older or both"."""
    *others, last = words
    if not others:
        return last
    return f"{', '.join(others)} or {last}"


def closest(typed: str, choices: Iterable[str]) -> str | None:
    """The choice that a mistyped name most likely stands for. None if none is close."""
    from rapidfuzz import fuzz, process

    match = process.extractOne(typed, list(choices), scorer=fuzz.ratio, score_cutoff=60)
    return match[0] if match else None


def nearest(typed: str, choices: Iterable[str]) -> str:
    """The fix for a mistyped name, as a sentence."""
    choices = list(choices)
    close = closest(typed, choices)
    if close is None:
        return f"Use one of: {', '.join(choices)}."
    return f"Did you mean {close!r}?"


def printable(text: str) -> str:
    """`text` without control codes, direction overrides and lone surrogates, so that it is safe on a terminal."""
    return text.translate(_UNPRINTABLE)
