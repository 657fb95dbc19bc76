"""Cuts a short text into clauses of words, each with its stem and kind, and finds a clause's verb."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from vaultmem.text.contradictions import lexicon as lex
from vaultmem.text.english import PAST_FORMS, PERSONS
from vaultmem.text.prose import TITLES

_ENDINGS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'s": "'s"}
_IRREGULAR = {"can't": "can not", "cannot": "can not", "won't": "will not", "it's": "it is"}
_BREAKS = frozenset({".", ";", "!", "but", "because", "so", "although", "though", "which"})
_GRAMMAR = lex.ARTICLES | lex.PREPOSITIONS | lex.SPEAKER | {"'s"}
_PRONOUNS = frozenset(PERSONS.split("|"))


class Word(NamedTuple):
    text: str  # in lower case
    stem: str
    kind: str  # "grammar", "mark", "number", "name", "city", "region", a kind of the lexicon, or ""

    @property
    def is_past(self) -> bool:
        is_regular = self.text.endswith("ed") and not self.text.endswith(("need", "feed", "speed")) and self.text[3:]
        return bool(is_regular) or self.text in PAST_FORMS or self.text in ("quit", "cut", "set")

    @property
    def is_label(self) -> bool:
        """Whether this word of a subject tells it from others of its sort: "Noor's brother", "locker 214"."""
        return self.kind in ("owner", "number", "rank") or any(map(str.isdigit, self.text))

    @property
    def is_quality(self) -> bool:
        return not self.kind and (self.text in lex.QUALITIES or self.text.endswith(lex.QUALITY_ENDINGS))


def stems(words: Iterable[Word]) -> frozenset[str]:
    return frozenset([word.stem for word in words])


def read_clauses(text: str) -> list[list[Word]]:
    words = _read_words(text)
    clauses: list[list[Word]] = [[]]
    for i, word in enumerate(words):
        clause = clauses[-1]
        if word.text in _BREAKS:
            clauses.append([])
        elif word.text not in ("and", ",", ":"):
            clause.append(word)
        elif len(clause) == 1 and clause[0].text in ("update", "correction", "note", "fyi"):
            clause.clear()
        elif word.text == ":" and len(clause) < 4 and not _opens_clause(words[i + 1 : i + 6]):
            clause.append(_word("is"))  # "Editor: Zed"
        elif find_verb(clause) is not None and _opens_clause(words[i + 1 : i + 6]):
            clauses.append([])
        else:
            clause.append(word)
    return [clause for clause in clauses if clause]


def find_verb(words: list[Word]) -> int | None:
    """Many verbs are nouns too ("the release train leaves"), so the likeliest place wins."""
    best, best_score, before = None, 0, ""
    for i, word in enumerate(words):
        if word.kind == "mark":
            continue
        is_auxiliary = word.text in lex.AUXILIARIES and not (word.text == "am" and before[:1].isdigit())
        if is_auxiliary or (before in _PRONOUNS and word.text != "and"):
            return best if best is not None and best_score > 2 and i - best > 2 else i
        score = 0
        if word.kind not in ("grammar", "name") and before not in _GRAMMAR:
            agrees = word.is_past or word.text.endswith("s") != before.endswith("s")
            if _is_verb(word):
                score = (4 if before else 3) if agrees else 2
            elif before and agrees and (word.is_past or (word.text.endswith("s") and not word.kind)):
                score = 1
        if score > best_score and not (best == 0 and i > 1):  # an opening verb yields only to the next word
            best, best_score = i, score
        before = word.text
    return best


def _is_verb(word: Word) -> bool:
    is_derived = len(word.text.removesuffix("s").removesuffix("ed")) > len(word.stem) + 1  # "manager", "meeting"
    return word.kind != "name" and lex.stem(word.text) in lex.VERBS and (not is_derived or word.is_past)


def _opens_clause(words: list[Word]) -> bool:
    words = [word for word in words if word.kind != "mark"]
    has_auxiliary = any(word.text in lex.AUXILIARIES and word.text != "am" for word in words)
    return bool(words) and (has_auxiliary or words[0].text in _PRONOUNS or _is_verb(words[0]))


def _read_words(text: str) -> list[Word]:
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("\n", " ; ").replace("—", " ; ")
    if "[[" in text:
        text = re.sub(r"\[\[([^][|]*)[^][]*]]", lambda link: link[1].rpartition("/")[2], text)
    tokens: list[str] = []
    for token in re.findall(r"(?:[$€£~/]\.?){0,2}\w+(?:[-+.,:/@']+\w+)*[%+#]*|\.(?!\w)|[;!?,:]", text):
        if token != "." or not tokens or tokens[-1].title() not in TITLES:
            tokens += _expand(token)
    # A capital tells a name only where a sentence does not start.
    tokens, shouted = list(_reword(tokens)), text.isupper()
    starts = [shouted or before in ".;!?" for before in [".", *tokens]]
    return [_word(token, start) for token, start in zip(tokens, starts, strict=False)]


def _expand(token: str) -> list[str]:
    lower = token.lower()
    if lower in _IRREGULAR:
        return _IRREGULAR[lower].split()
    for ending, full in _ENDINGS.items() if "'" in token else ():
        if lower.endswith(ending) and (base := token[: -len(ending)]):
            return [base, "is" if full == "'s" and base.lower() in _PRONOUNS else full]
    number, unit = lower[:-2], lower[-2:]
    if unit.isalpha() and number.replace(":", "").isdigit():  # "4th", "9:30am"
        return [number] if unit in ("st", "nd", "rd", "th") else [number, unit]
    return [token]


def _reword(tokens: list[str]) -> Iterator[str]:
    """Puts one wording for each of the lexicon's phrases, longest first."""
    lower, i = [token.lower() for token in tokens], 0
    while i < len(tokens):
        for size in (4, 3, 2, 1) if lower[i] in lex.PHRASE_STARTS else ():
            phrase = " ".join(lower[i : i + size])
            if phrase in lex.PHRASES and not (phrase == "used to" and lower[i - 1] in lex.AUXILIARIES):
                yield from lex.PHRASES[phrase].split()
                i += size
                break
        else:
            yield tokens[i]
            i += 1


@lru_cache(maxsize=8192)
def _word(token: str, opens_sentence: bool = False) -> Word:
    text = lex.NUMBERS.get(token.lower(), token.lower())
    is_capital = not token.islower() and not opens_sentence and token not in ("I", "NOT")
    if any(map(str.isdigit, text)):
        value = text.replace(",", "").removesuffix(":00").removeprefix("0") or "0"
        return Word(text, value, "name" if re.match(r"(?!v\d)[^\W\d]|\d+[a-z]{4}", text) else "number")
    if text in lex.STATES:
        return Word(text, lex.stem(lex.STATES[text][1]), lex.STATES[text][0])
    if token == "May":
        kind = "month"
    elif text in lex.CITIES or text in lex.REGIONS:
        kind = "city" if text in lex.CITIES else "region"
    elif text == "?" or (not is_capital and (text in _GRAMMAR or text in lex.MARKS)):
        kind = "grammar" if text in _GRAMMAR else "mark"
    else:
        is_name = (is_capital and text.isalpha()) or (len(text) > 2 and not text.replace("-", "").isalpha())
        kind = lex.KINDS.get(text) or lex.KINDS.get(text.removesuffix("s")) or ("name" if is_name else "")
        if is_capital and kind == "colour":
            kind = "name"
    return Word(text, lex.stem(text), kind)
