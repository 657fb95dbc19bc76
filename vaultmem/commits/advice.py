"""What is worth a line before a commit. A hook speaks unasked, so only the surest suggestions are kept."""

import math
import re

from vaultmem.arrays import runs
from vaultmem.commits.staged import Remark, StagedStore, made_stale, rivals_of
from vaultmem.display import caveat
from vaultmem.git.edits import text_in
from vaultmem.index.columns import word_term
from vaultmem.memory.access import OWNER
from vaultmem.notes.links import as_read
from vaultmem.notes.note import Note
from vaultmem.recall.hits import Hit, View
from vaultmem.recall.suggest import suggest
from vaultmem.text.words import content_words, is_unspaced, stem

MOST_SUGGESTED = 3
_MOST_SENTENCES = 100


def about_notes(store: StagedStore) -> list[Remark]:
    """Memories that the staged notes make stale, repeat or contradict, then what else says the same as they do."""
    view = View(store, OWNER.as_agent)
    remarks = list(made_stale(store, view))
    added: list[str] = []
    searched = [(path, *both) for path, both in store.versions.items() if path.lower().endswith(".md")]
    for path, old, new in searched:
        rows = store.snapshot.notes_with(f"path={path}")
        if not view.shows(path) or not (fresh := _new_sentences(path, old, new)):
            continue
        if memory := store.at_row(int(rows[0])):
            remarks += rivals_of(store, view, memory) if memory.holds else []
        else:
            added += fresh
    if added := added[:_MOST_SENTENCES]:
        hits = suggest(view, "\n\n".join(added), 12, searched[0][0])
        remarks += echoes(view, [hit for hit in hits if hit.path not in store.versions], added)[:MOST_SUGGESTED]
    return remarks


def echoes(view: View, hits: list[Hit], said: list[str]) -> list[Remark]:
    """The hits that hold a sentence on the very point of one that was `said`."""
    found: list[tuple[float, Remark]] = []
    weights = _Weights(view)
    ours = [terms(sentence) for sentence in said]
    for hit in hits:
        # A memory or a decision is worth a line on less evidence than any other note.
        is_decided = is_decision(view, hit)
        least_words, least_share = (3, 0.5) if is_decided or hit.memory else (5, 0.6)
        theirs = [(sentence, terms(sentence)) for sentence in sentences(hit.text)]
        pairs = ((weights.overlap(own, other, least_words), sentence) for sentence, other in theirs for own in ours)
        overlap, sentence = max(pairs, default=(0, ""))
        if overlap >= least_share:
            lead = "you decided this before" if is_decided else "you wrote about this before"
            found.append((overlap + bool(hit.memory), remark(lead, hit, sentence)))
    return [each for _, each in sorted(found, reverse=True)]


def remark(lead: str, hit: Hit, sentence: str) -> Remark:
    quote = hit.text if hit.memory else sentence
    return Remark(f"{lead} ({hit.date:%Y-%m-%d})", hit.id or hit.place, quote, caveat(hit))


def is_decision(view: View, hit: Hit) -> bool:
    is_titled = re.search(r"(?im)(?:^|/)(?:decisions?(?: ?[-:/]|$)|adrs?\b)", f"{hit.path}\n{hit.heading}")
    says_so = re.search(r"(?i)(?:^|\b(?:we|I) )(?:decided|chose|agreed)\b", hit.text)
    return bool(is_titled or says_so) or has_tag(view, hit, "decision", "decisions", "adr")


def has_tag(view: View, hit: Hit, *tags: str) -> bool:
    return view.snapshot.note_of[hit.row] in view.snapshot.notes_with_any(f"tag={tag}" for tag in tags)


def sentences(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"(?<=[.!?])\s|(?<=[。！？])|\n", text) if part.strip()]


def terms(sentence: str) -> dict[str, str]:
    """Its telling words by their stems. Addresses and TeX are left out, and of unspaced scripts only pairs count."""
    found = content_words(re.sub(r"https?://\S+|\\\w+", " ", as_read(sentence[:1000])))
    return {stem(word): word for word in found if len(word) > 1 and (word.isalnum() or is_unspaced(word))}


def _new_sentences(path: str, old: bytes | None, new: bytes | None) -> list[str]:
    known = set(sentences(text_in(old)))
    return [each for each in sentences(Note(path, new or b"").body) if each not in known and each[0] != "#"]


class _Weights:
    """Weighs words by how few of the vault's notes hold them."""

    def __init__(self, view: View) -> None:
        self._snapshot, self._notes = view.snapshot, view.snapshot.statistics["note"][0]
        self._known: dict[str, float] = {}

    def overlap(self, first: dict[str, str], second: dict[str, str], least_words: int) -> float:
        """The share of the shorter sentence that the other holds; none if chance or a template explains it."""
        shared = {key: word for key, word in first.items() if key in second}
        if len(shared) < least_words * (2 if any(map(is_unspaced, shared)) else 1):
            return 0
        weight = self._of(shared)
        if weight < 1.5 * math.log(self._notes + 10):
            return 0
        return weight / min(self._of(first), self._of(second))

    def _of(self, words: dict[str, str]) -> float:
        for key in words.keys() - self._known.keys():
            passages = self._snapshot.postings("passage", word_term(words[key]))[0]
            holders = len(runs(self._snapshot.note_of[passages])[0])
            self._known[key] = math.log((self._notes + 10) / max(holders, 1))
        return sum(self._known[key] for key in words)
