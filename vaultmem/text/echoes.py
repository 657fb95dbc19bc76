"""Whether one text gives away what another said."""

import re

from vaultmem.text.english import MONTHS, WEEKDAYS
from vaultmem.text.words import content_words, fold, is_unspaced, stem

_LONG_WORD = 8  # letters


class Echoes:
    """Knows some withheld sentences again, by one rare word or by half of their words."""

    def __init__(self) -> None:
        self._rare: set[str] = set()
        self._sentences: list[set[str]] = []

    def add(self, sentence: str, known: set[str], *telling: str) -> None:
        """Learn a sentence. `known` has the stems said in the open, and `telling` has words that count as rare."""
        rare = " ".join([*rare_words(sentence), *telling])
        self._rare |= stems(rare) - known
        own = stems(sentence) - known
        if own:
            self._sentences.append(own)

    def are_in(self, text: str) -> bool:
        """Whether a line of `text` gives one of the sentences away."""
        if not self._sentences:
            return False
        for line in map(stems, text.split("\n")):
            if line & self._rare or any(2 * len(line & own) >= len(own) for own in self._sentences):
                return True
        return False


def stems(text: str) -> set[str]:
    """The stems of all but the stop words."""
    return set(map(stem, content_words(text)))


def rare_words(text: str) -> set[str]:
    """Names, codes and long words, which give a statement away by themselves."""
    found = set()
    for match in re.finditer(r"[^\W_]{3,}", text):
        word = match[0]
        after = text[match.end() : match.end() + 5]
        is_name = word[0].isupper() and (match.start() > 0 or re.match(r"['’]s| (?:is|was|has) ", after))
        is_code = not (word.isalpha() or re.fullmatch(r"(?:19|20)\d\d", word))
        is_usual = fold(word) in (*MONTHS, *WEEKDAYS) or not content_words(word) or is_unspaced(word)
        if (is_name or is_code or len(word) >= _LONG_WORD) and not is_usual:
            found.add(word)
    return found
