"""Sentences that an editor or a mail program wrapped, put on one line again."""

import re
from itertools import pairwise

from vaultmem.text.secrets import vocabulary as known

_FULL_LINE = 60  # characters
_LEAVES_OPEN = (
    known.IS | known.TO | known.OWNERS | known.ARTICLES | {"for", "of", "and", "or", "but", "now", "not", "as"}
)
_OPENS_A_BLOCK = r"[-*+] |#+ |\d\d?[.)] |[|`]|---|\**[\w -]{1,20}\**:"


def unwrapped(folded: str) -> str:
    """`folded` with a space for each line break inside a sentence, so that every offset holds."""
    lines = folded.split("\n")
    pieces = [lines[0]]
    for above, line in pairwise(lines):
        if _continues(above.rstrip(), line.lstrip(" \t>")):
            pieces.append(" " + line.lstrip(" \t>").rjust(len(line)))
        else:
            pieces.append("\n" + line)
    return "".join(pieces)


def _continues(above: str, line: str) -> bool:
    if not above or not line or above.startswith("#") or not (above[-1].isalnum() or above[-1] == ","):
        return False
    last_word = above.rpartition(" ")[2]
    first_word = line.partition(" ")[0]
    is_open = last_word in _LEAVES_OPEN or first_word in known.IS or len(above) >= _FULL_LINE
    return is_open and not re.match(_OPENS_A_BLOCK, line)
