"""Old notes that a draft or a diff touches, each with its reason."""

import math
import re
from typing import NamedTuple

import numpy as np

from vaultmem.arrays import runs
from vaultmem.index.candidates import scaled
from vaultmem.index.columns import word_term
from vaultmem.index.names import Naming, namings, passages_with_all
from vaultmem.index.ranking import Ranking, rank
from vaultmem.notes.links import as_read, links_in
from vaultmem.recall.hits import Hit, View, check_query
from vaultmem.store import keys
from vaultmem.text.words import fold, is_unspaced

MAX_DRAFT = 2_000_000
_COVERED = 0.45  # the share of a text's words that makes a passage close, whatever a model says
_READ = 30_000  # characters of a draft; of a longer one, the start and the end


class Offer(NamedTuple):
    score: float
    row: int
    reason: str


def suggest(view: View, text: str, k: int, path: str | None) -> list[Hit]:
    check_query(text, k, MAX_DRAFT)
    snapshot = view.snapshot
    files, text = _diff_parts(text)
    linked = [keys.name(link.target) for link in links_in(text)]
    allowed = view.notes & ~snapshot.mask(keys.path(path or ""), *linked)
    if not allowed.any():
        return []
    text = as_read(re.sub(r"(?s)\A---\n.*?\n---\n", "", text.replace("\r\n", "\n")))
    text = text if len(text) <= _READ else f"{text[: _READ // 2]}\n{text[-_READ // 2 :]}"
    passages = view.passages & snapshot.passages_of(allowed)
    ranking = rank(snapshot, text, passages, view.time.date(), k)
    offers = _close_in_meaning(ranking)
    closeness = {note: offer.score for note, offer in offers.items()}
    for naming in namings(snapshot, text, view.notes):
        row = int(snapshot.first_passage[naming.note])
        score = _chance_of_link(view, naming) + closeness.get(naming.note, 0)
        if passages[row] and score > max(closeness.get(naming.note, 0), 0.05):
            spaced = "".join(word if is_unspaced(word) else f" {word} " for word in naming.words)
            offers[naming.note] = Offer(score, row, f"the text names it (“{' '.join(spaced.split())}”)")
    if path and not path.lower().endswith(".md"):
        files.append(path)
    for file in files:
        for row in _citing(view, file):
            note = int(snapshot.note_of[row])
            if passages[row]:
                offers[note] = Offer(2 + closeness.get(note, 0), row, f"it cites {file}")
    best = sorted(offers.values(), key=lambda offer: (-offer.score, snapshot["passage.tie"][offer.row]))
    hits = []
    for score, row, reason in best[:k]:
        hit = view.hit(row, round(score, 4))
        hit.reason = reason
        hits.append(hit)
    return hits


def _diff_parts(text: str) -> tuple[list[str], str]:
    """The files of a unified diff and its changed lines; any other text is given back as it is."""
    files = re.findall(r"(?m)^(?:\+\+\+ b|--- a)/([^\t\r\n]+)", text)
    if not files:
        return [], text
    return list(dict.fromkeys(files)), "\n".join(re.findall(r"(?m)^[+-](?!\+\+ |-- )(.*)", text))


def _close_in_meaning(ranking: Ranking | None) -> dict[int, Offer]:
    offers: dict[int, Offer] = {}
    if ranking:
        candidates = ranking.candidates
        shares = scaled(ranking.scores)
        is_close = (candidates.matches[0] == 1) @ candidates.weights > _COVERED
        is_close |= (ranking.signals["meaning"] > 0.25) & (candidates.window @ candidates.weights > 0.25)
        for at in ranking.order.tolist():
            if is_close[at] and shares[at] > 0.5:
                offer = Offer(0.08 * shares.item(at) ** 4, candidates.rows.item(at), "close in meaning")
                offers.setdefault(candidates.notes.item(at), offer)
    return offers


def _chance_of_link(view: View, naming: Naming) -> float:
    """How often these words are a link to the note where they stand in the vault, with a prior for rare ones."""
    notes = runs(view.snapshot.note_of[passages_with_all(view.snapshot, naming.words)])[0]
    standing = max(int(np.count_nonzero(notes != naming.note)), naming.links)
    if not naming.is_own_name:
        prior = 0.0
    elif len(naming.words) > 1:
        prior = 0.85
    else:
        prior = 0.35
    share = (naming.links + 3 * prior) / (standing + 3)
    return share * (1 + 0.25 * math.log(naming.times))


def _citing(view: View, file: str) -> list[int]:
    """Passages that write out a file's path or name, and memories whose source it is."""
    snapshot = view.snapshot
    tails = {"/".join(fold(file).split("/")[start:]).strip("._") for start in range(file.count("/") + 1)}
    rows = [
        row
        for tail in tails
        if "." in tail or "/" in tail
        for row in snapshot.postings("passage", word_term(tail))[0].tolist()
    ]
    return sorted({*rows, *snapshot.first_passage[snapshot.notes_with(keys.cites(file))].tolist()}, reverse=True)
