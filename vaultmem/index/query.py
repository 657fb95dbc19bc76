"""What a question asks for: its weighted terms, the speaker and days that it names, and its vectors."""

import re
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise

import numpy as np

from vaultmem.arrays import Array
from vaultmem.index.background import usual_norm
from vaultmem.index.columns import TITLE, key_term, word_term
from vaultmem.index.snapshot import Snapshot
from vaultmem.models.static.model import Model
from vaultmem.text.dates import mentions
from vaultmem.text.words import STOP_WORDS, is_unspaced, stem, units, words

MOST_TERMS = 48
_MOST_CORRECTIONS = 4
# Words that frame a question. An answer seldom repeats them, however rare they are in the vault.
_FRAMING = """
    advice ago amount chat conversation current currently day describe different discuss earliest first go help idea
    kind know last lately latest like likely long make mention month name need next now number often order please
    previous recall recently recommend recommendation remember remind say sort specific suggest suggestion sure take
    talk tell thing think time tips total try type use various want way week wonder year
"""
_FRAMING_STEMS = frozenset(map(stem, _FRAMING.split()))


@dataclass
class Term:
    word: str
    passages: Array  # the live rows that hold it
    counts: Array
    notes: Array  # the live notes whose names, labels or headings hold it
    note_counts: Array
    titled: Array  # those of them whose names do
    weight: float = 1  # how much it says about the topic, whatever the vault holds
    is_one_token: bool = False  # the model knows it as a word

    @classmethod
    def look_up(cls, snapshot: Snapshot, word: str) -> "Term":
        term = word_term(word)
        notes, note_counts = snapshot.postings("note", term)
        titled = snapshot.postings("note", term ^ TITLE)[0] if len(notes) else notes
        return cls(word, *snapshot.postings("passage", term), notes, note_counts, titled)

    def count_in(self, snapshot: Snapshot, allowed: Array) -> int:
        return int(allowed[self.passages].sum() + allowed[snapshot.first_passage[self.notes]].sum())

    @property
    def is_known(self) -> bool:
        return bool(len(self.passages) or len(self.notes))


@dataclass
class Query:
    text: str
    words: list[str]
    terms: list[Term]
    days: tuple[int, int] | None = None
    speakers: list[int] = field(default_factory=list)
    speaking_notes: Array | None = None  # a mask of the notes in which a named speaker speaks
    vector: Array | None = None
    tokens: Array | None = None
    word_vectors: Array | None = None  # one for each term

    def says(self, *phrases: str) -> bool:
        spoken = f" {' '.join(self.words[:200])} "
        return any(f" {phrase} " in spoken for phrase in phrases)

    @property
    def is_about_user(self) -> bool:
        """True of "where did I park", and not of "what did you tell me" or "how do I boil rice"."""
        after_you = [word for before, word in pairwise(self.words) if before == "you"]
        in_past = any(word.endswith("ed") or word in ("told", "said", "gave", "wrote", "made") for word in after_you)
        asks_assistant = in_past or self.says(
            "did you", "remind me", "our previous", "our last", "how do i", "how can i"
        )
        return self.says("i", "my", "me", "we", "our") and not asks_assistant


def understand(snapshot: Snapshot, text: str, allowed: Array, today: date) -> Query:
    all_words = words(text)
    content = [word for word in dict.fromkeys(all_words) if word not in STOP_WORDS] or all_words
    content = list({stem(word): word for word in content}.values())
    if len(content) > MOST_TERMS:
        content = _most_telling(snapshot, content)
    query = Query(text, all_words, [Term.look_up(snapshot, word) for word in content])
    dates = mentions(text[:2000], today)
    if dates:
        query.days = (min(each.first for each in dates).toordinal(), max(each.last for each in dates).toordinal())
    _find_speakers(snapshot, query)
    rarities = _embed(snapshot.model, query)
    if _mend_typos(snapshot, query, allowed):
        rarities = _embed(snapshot.model, query)
    date_words = {word for each in dates for word in words(text[each.start : each.end])}
    compounds = {part for term in query.terms if len(parts := units(term.word)) > 1 for part in (term.word, *parts)}
    for term, rarity in zip(query.terms, rarities, strict=True):
        term.weight = rarity * (0.1 if term.word in date_words else 0.2 if stem(term.word) in _FRAMING_STEMS else 1)
        term.weight *= 0.6 if term.word in compounds else 1  # or "well-known" would count as three words
    return query


def close_words(snapshot: Snapshot, word: str) -> list[tuple[int, str]]:
    """Indexed words that are a slip of the finger away, with their edit distance. Some may no longer be in a note."""
    if not word.isalpha() or is_unspaced(word):
        return []
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    most = 1 if len(word) < 9 else 2
    found = (
        process.extract(word, each.vocabulary, scorer=OSA.distance, score_cutoff=most, limit=None)
        for each in snapshot.segments
    )
    return sorted({(distance, close) for matches in found for close, distance, _ in matches})


def _most_telling(snapshot: Snapshot, content: list[str]) -> list[str]:
    """Of a long text, the words that are rarest in the vault and still in it."""
    frequencies = [len(snapshot.postings("passage", word_term(word))[0]) for word in content]
    order = sorted(range(len(content)), key=lambda at: (not frequencies[at], frequencies[at], content[at]))
    return [content[at] for at in order[:MOST_TERMS]]


def _find_speakers(snapshot: Snapshot, query: Query) -> None:
    """In a chat, a speaker's name says whose turns to read; where it is written, it only addresses them."""
    if not len(snapshot.notes_with("chat")):
        return
    named = {term.word: notes for term in query.terms if len(notes := snapshot.notes_with(f"speaker={term.word}"))}
    if not named:
        return
    query.speakers = sorted(key_term(f"speaker={word}") for word in named)
    query.speaking_notes = np.zeros(len(snapshot.live), bool)
    query.speaking_notes[np.concatenate(list(named.values()))] = True
    for term in query.terms if len(named) < len(query.terms) else ():
        if term.word in named:
            elsewhere = ~query.speaking_notes[snapshot.note_of[term.passages]]
            term.passages, term.counts = term.passages[elsewhere], term.counts[elsewhere]
            if not term.is_known:
                query.terms = [other for other in query.terms if other is not term]
                query.text = re.sub(rf"(?i)\b{re.escape(term.word)}\b(?:['’]s)?", " ", query.text)


def _embed(model: Model | None, query: Query) -> list[float]:
    """Gives each term's rarity in the language at large, which a static model keeps in the length of its vectors."""
    if not model:
        return [1.0] * len(query.terms)
    vectors, tokens = model.embed([query.text, *(term.word for term in query.terms)])
    query.vector, query.word_vectors, query.tokens = vectors[0], vectors[1:], tokens.values[: tokens.edges[1]]
    lengths = np.bincount(
        tokens.rows_of(np.arange(len(tokens.values))), model.token_norms[tokens.values] ** 2, len(vectors)
    )
    for term, pieces in zip(query.terms, tokens.lengths[1:].tolist(), strict=True):
        term.is_one_token = pieces == 1
    shares = np.sqrt(lengths[1:]) / usual_norm(model)
    return [min(share**0.5, 1) or 1 for share in shares.tolist()]


def _mend_typos(snapshot: Snapshot, query: Query, allowed: Array) -> bool:
    """An unknown word becomes the nearest that the reader may see, and of equally near ones the most common.

    Short words have too many neighbours, and a word that the model has as one token is no typo.
    """
    suspects = [
        at for at, term in enumerate(query.terms) if not (term.is_known or term.is_one_token or len(term.word) < 5)
    ]
    mended = False
    for at in suspects[:_MOST_CORRECTIONS]:
        typed = query.terms[at].word
        options = [(distance, Term.look_up(snapshot, close)) for distance, close in close_words(snapshot, typed)]
        counted = [(distance, -term.count_in(snapshot, allowed), term) for distance, term in options]
        if known := [each for each in counted if each[1]]:
            query.terms[at], mended = min(known, key=lambda each: each[:2])[2], True
            query.text = re.sub(rf"(?i)\b{re.escape(typed)}\b", query.terms[at].word, query.text)
    return mended
