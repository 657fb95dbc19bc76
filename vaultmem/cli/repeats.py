"""Keeps a command from printing the same warning twice."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def each_warning_once() -> Iterator[None]:
    """While it lasts, a warning is dropped if one with the same words was already given."""
    given: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        message = record.getMessage()
        if message in given:
            return False
        given.add(message)
        return True

    logger = logging.getLogger("vaultmem")
    logger.addFilter(is_new)
    try:
        yield
    finally:
        logger.removeFilter(is_new)
