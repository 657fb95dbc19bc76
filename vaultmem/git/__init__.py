"""Git and the one write path: applying changes, committing them, and reading the past."""
