"""A note as all but its owner read it: without secrets, comments, private parts and what a chat keeps to itself."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from vaultmem.text.asides import may_have_asides, without_asides
from vaultmem.text.secrets import ALLOW_MARK, redact
from vaultmem.text.words import fold

if TYPE_CHECKING:
    from vaultmem.notes.note import Note


def open_text(text: str, titles: Sequence[str] = ()) -> str:
    """What others may read of a whole text. Every line keeps its number."""
    shown = without_asides(text)  # first, since a redaction could take a comment's opening with it
    return _redacted(text, shown, titles)


def _redacted(text: str, shown: str, titles: Sequence[str]) -> str:
    """`shown`, which is `text` without its asides, with its secrets redacted."""
    redacted = redact(shown, titles)
    if ALLOW_MARK not in text:
        return redacted
    # It exempts its line even from inside a comment.
    lines = zip(text.split("\n"), shown.split("\n"), redacted.split("\n"), strict=True)
    return "\n".join(kept if ALLOW_MARK in whole else cut for whole, kept, cut in lines)


def open_path(path: str, id: str | None = None, text: str = "") -> str:
    """A memory's file is named after its `text`. Where the name has a withheld word, the `id` alone stands for it."""
    folder, slash, name = path.rpartition("/")
    if id and name.endswith(f"-{id}.md"):
        words = name.removesuffix(f"-{id}.md").replace("-", " ")
        shown = open_text(text)
        withheld = _name_words(text) - _name_words(shown) if shown != text else set()
        has_withheld = any(whole.startswith(word) for word in words.split() for whole in withheld)  # it may be cut
        if has_withheld or (redact(words) != words and ALLOW_MARK not in text):
            return f"{folder}{slash}{id}.md"
    stem, dot, ending = path.rpartition(".")
    return f"{redact(stem)}{dot}{ending}"


def open_note(note: "Note", id: str | None = None) -> "Note":
    """The note itself if nothing in it is withheld. `id` is that of the memory that it holds."""
    from vaultmem.notes.note import Note

    titles = [] if id else _secret_titles(note)  # a memory is named after its own words
    if note.path.lower().endswith(".ipynb"):
        text = _open_notebook(note.text, titles)
    elif _is_chat(note):
        text = _open_chat(note)
    elif not titles and _is_plainly_open(note):
        return note
    else:
        # Apart, so that a comment opened among the properties is not closed in the body.
        shown = without_asides(note.text.removesuffix(note.body)) + without_asides(note.body)
        text = _redacted(note.text, shown, titles)
    path = open_path(note.path, id, note.body)
    return note if (path, text) == (note.path, note.text) else Note(path, text.encode(errors="replace"))


def _secret_titles(note: "Note") -> list[str]:
    """Those of its names that say that it holds secrets: its folder's, its file's, its title and its aliases."""
    from vaultmem.text.secrets.sections import names_secrets

    folder_and_file = note.path.rpartition(".")[0].split("/")[-2:]
    names = dict.fromkeys([*folder_and_file, note.title, *note.aliases])
    return [name for name in names if names_secrets(name)]


def _is_plainly_open(note: "Note") -> bool:
    """Most notes are, and this tells so in a fraction of the time that the rules take."""
    from vaultmem.text.secrets.screening import may_be_confidential

    name = note.path.rpartition(".")[0]
    words = name.rpartition("/")[2].rpartition("-")[0].replace("-", " ")  # as in a memory's name
    return not (may_have_asides(note.text) or may_be_confidential(f"{name}\n.\n{words}\n.\n{note.text}"))


def _name_words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", fold(text).replace("'", "")))


def _open_notebook(text: str, titles: Sequence[str]) -> str:
    with suppress(ValueError, KeyError, TypeError, RecursionError):  # such a notebook has no passages
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
        shown = [(kind, open_text(source, titles) if kind == "markdown" else source) for kind, source in cells]
        if shown != cells:
            return json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in shown]})
    return text


def _is_chat(note: "Note") -> bool:
    """One that import or capture wrote."""
    return "turns" in note.properties or any(tag.startswith("chat/") for tag in note.tags)


def _open_chat(note: "Note") -> str:
    from vaultmem.notes.passages import USER_ROLES, without_speaker
    from vaultmem.text.confidences import Said, without_confidences
    from vaultmem.text.statements.withholding import withheld_turns

    lines = note.text.split("\n")
    openings = [passage for passage in note.passages if passage.opens_turn]
    edges = [*(passage.line - 1 for passage in openings), len(lines)]
    labels, turns = [], []
    for passage, start, end in zip(openings, edges, edges[1:], strict=False):
        whole = "\n".join(lines[start:end])
        said = without_speaker(whole)
        labels.append(whole.removesuffix(said))
        turns.append(Said("user" if passage.speaker.lower() in USER_ROLES else "assistant", said))
    texts = without_confidences(turns)
    withheld = withheld_turns(turns)
    shown = [
        _only_days(text) if at in withheld else without_asides(label + text)
        for at, (label, text) in enumerate(zip(labels, texts, strict=True))
    ]
    head = lines[: edges[0]]
    if "title" in note.block.spans and (withheld or texts != [turn.text for turn in turns]):
        start, end = note.block.spans["title"]  # it sums the chat up, with what is withheld
        head[start:end] = [""] * (end - start)
    return "\n".join([open_text("\n".join(head)), *shown] if head else shown)


def _only_days(turn: str) -> str:
    """A withheld turn leaves empty lines, and the heading that dates the turns after it."""
    return "\n".join(line if re.fullmatch(r"## \d{4}-\d\d-\d\d", line) else "" for line in turn.split("\n"))
