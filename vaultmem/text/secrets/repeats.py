"""A value that was found to be a secret is one wherever else it stands in the same text."""

import re
from collections.abc import Iterable, Iterator

from vaultmem.text.secrets import vocabulary as known
from vaultmem.text.secrets.credentials import Finding

_WORD = r"[a-z\dß-ۿ]+|[^\W_]"
_SHORTEST = 3  # characters
# To withhold these everywhere would show what the secret is.
_TOO_COMMON = known.ACCOUNTS | known.GRAMMAR | known.DESCRIPTIONS | {"password"}


def repeated_findings(folded: str, found: Iterable[Finding]) -> Iterator[Finding]:
    """Each place where one of the values stands as a whole word."""
    kinds: dict[str, str] = {}  # by value
    lengths: dict[str, set[int]] = {}  # of the values, by their first word
    for kind, start, end in found:
        value = folded[start:end].strip("!#*")
        first_word = re.match(_WORD, value)
        if first_word and len(value) >= _SHORTEST and value not in _TOO_COMMON:
            kinds[value] = kind
            lengths.setdefault(first_word[0], set()).add(len(value))
    if not kinds:
        return
    for word in re.finditer(_WORD, folded):
        for length in lengths.get(word[0], ()):
            value = folded[word.start() : word.start() + length]
            if value in kinds:
                yield Finding(kinds[value], word.start(), word.start() + len(value))
