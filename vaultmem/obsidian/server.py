"""Answers the plugin over standard input and output, one line of JSON each way, in order.

A request is {"verb", "arguments"}. Its reply has "warnings" and one of "result", "error" and "question".
After a question, the plugin asks the person and sends the request again with "yes": true.
"""

import json
import logging
import os
import re
import traceback
from collections.abc import Callable
from logging.handlers import BufferingHandler
from typing import Any

from vaultmem import Hit, Memory, Report, Vault, VaultError
from vaultmem.errors import printable
from vaultmem.memory import copies
from vaultmem.memory.reach import audience_at
from vaultmem.notes.links import as_read, file_title, name_of
from vaultmem.notes.note import Note
from vaultmem.notes.paths import inside
from vaultmem.notes.sources import link_to
from vaultmem.results import as_data, highlighted

MOST_FINDINGS = 50


class Question(Exception):
    """Raised before what cannot be undone."""


def serve(folder: str) -> None:
    """Runs until standard input is closed, so it never outlives Obsidian."""
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "w")  # noqa: SIM115
    # Git and libraries must neither read a request nor write into a reply.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    log = BufferingHandler(1000)
    logging.getLogger("vaultmem").addHandler(log)
    vault = Vault(folder)
    for line in requests:
        reply = _answer(vault, line)
        warnings = list(dict.fromkeys(record.getMessage() for record in log.buffer))
        log.flush()
        print(json.dumps(reply | {"warnings": warnings}), file=replies, flush=True)


def _answer(vault: Vault, line: bytes) -> dict[str, object]:
    try:
        request = json.loads(line)
        return {"result": as_data(VERBS[request["verb"]](vault, **request["arguments"]))}
    except Question as question:
        return {"question": str(question)}
    except VaultError as error:
        return {"error": str(error)}
    except Exception as error:
        traceback.print_exc()
        return {"error": f"vaultmem failed with {error!r:.200}. If you upgraded it, run `vaultmem connect obsidian`."}


def suggest(vault: Vault, text: str, path: str, k: int) -> list[dict[str, object]]:
    return [_shown(hit) for hit in vault.suggest(text, k, path=path)] if text.strip() else []


def recall(vault: Vault, query: str) -> list[dict[str, object]]:
    return [_shown(hit) for hit in vault.recall(query)] if query.strip() else []


def remember(vault: Vault, text: str, path: str, draft: str | None = None) -> Memory:
    """`draft` is the note as the editor has it, which may not be saved yet."""
    inside(vault.path, path)
    with vault.store.lock:
        snapshot = vault.store.refresh()
        saved = audience_at(vault.store, path, vault.viewer)
        audience = saved.within(vault.store.describer.audience(Note(path, (draft or "").encode(errors="replace"))))
        has_namesake = len(snapshot.notes_with(f"name={name_of(file_title(path))}")) > 1
    source = path if has_namesake and "/" not in path else link_to(path)
    handle = vault.scoped(audience.scope) if audience.scope and audience.scope != saved.scope else vault
    return handle.remember(text, source=source, private=audience.private)


def explain(vault: Vault, path: str) -> dict[str, object] | None:
    """Why the memory in a file is kept; None for an ordinary note."""
    vault.store.refresh()
    if any(copy.memory.path == path for copy in copies.waiting(vault.store)):
        raise VaultError("This is a copy with the same id or words as another memory. Settle it in Review memories.")
    for memory in vault.store.find(f"path={path}"):
        return {**as_data(vault.why(memory.id)), "private": memory.private}
    return None


def review(vault: Vault) -> dict[str, object]:
    findings = vault.review()
    return {"findings": findings[:MOST_FINDINGS], "count": len(findings), "paused": vault.store.is_paused}


def forget(vault: Vault, id: str, yes: bool = False) -> Report:
    if not (yes or vault.is_committed(id)):
        raise Question("This memory is in no commit, so this cannot be undone. Forget it?")
    return vault.forget(id)


def sync(vault: Vault, yes: bool = False) -> Report:
    def ask(question: str) -> None:
        if not yes:
            raise Question(question)

    return vault.sync(ask=ask)


def _shown(hit: Hit) -> dict[str, object]:
    """A hit with its words in `pieces`, which start close enough to the first match for it to be seen."""
    text = re.sub(r"(?m)^[ \t]*[-*+] (?:\[.\] )?", "• ", printable(as_read(hit.text)))
    pieces = highlighted(" ".join(text.split()), hit.terms)
    first = next((at for at, (_, matches) in enumerate(pieces) if matches), 0)
    if first > 60:
        pieces = [("…", False), *pieces[first - 30 :]]
    return {**as_data(hit), "pieces": pieces}


VERBS: dict[str, Callable[..., Any]] = {
    verb.__name__: verb
    for verb in (
        *(suggest, recall, remember, explain, review, forget, sync),
        *(Vault.confirm, Vault.resolve, Vault.dream, Vault.pause, Vault.resume),
    )
}
