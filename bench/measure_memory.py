#!/usr/bin/env python3
"""Score what vaultmem keeps, revises and offers, through its public API only.

python measure_memory.py conflicts DATA/conflicts-dev.tsv
python measure_memory.py plans     DATA/plans-dev.tsv
python measure_memory.py capture   DATA/longmemeval-s-dev.json.xz
python measure_memory.py links     DATA/vaults/garden-en.tar.xz
python measure_memory.py silence   DATA/locomo-dev.json.xz DATA/scifact-dev.json.xz
"""

from __future__ import annotations

import argparse
import csv
import re
import tarfile
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from statistics import mean
from typing import Any

from measure_recall import Case, load, locomo

Scores = dict[str, float]
WIKILINK = re.compile(r"\[\[([^\]|#\n]+)(?:#[^\]|\n]*)?(?:\|([^\]\n]*))?\]\]")


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))


def write(root: Path, notes: dict[str, str]) -> None:
    for path, text in notes.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")


def conflicts(root: Path, pairs: list[dict[str, str]]) -> Scores:
    """A pair is noticed when its older memory is superseded, or both stand in one conflict finding."""
    from vaultmem import Vault

    Vault.init(root)
    ids = []
    for column, now in (("older", datetime(2026, 3, 2)), ("newer", datetime(2026, 3, 9))):
        vault = Vault(root, now=now)
        with vault.batch():
            ids.append([vault.scoped(f"p{i}").remember(p[column], layer="long").id for i, p in enumerate(pairs)])
    vault.dream()
    flagged = [set(finding.ids) for finding in vault.review() if finding.kind == "conflict"]
    total, noticed, closed = Counter[str](), Counter[str](), Counter[str]()
    for pair, older, newer in zip(pairs, *ids, strict=False):
        superseded = vault.get(older).status == "superseded"
        total[pair["label"]] += 1
        closed[pair["label"]] += superseded
        noticed[pair["label"]] += superseded or any({older, newer} <= found for found in flagged)
    return {
        "changes_noticed": noticed["replaces"] / total["replaces"],
        "changes_settled": closed["replaces"] / total["replaces"],
        "false_alarms": noticed["coexists"] / total["coexists"],
        "wrongly_superseded": closed["coexists"],
    }


def plans(root: Path, cases: list[dict[str, str]]) -> Scores:
    """`expected` is a pattern that the text must match after a dream; empty means that it must not change."""
    from vaultmem import Vault

    revised, untouched = [], []
    for i, case in enumerate(cases):
        folder = root / str(i)
        Vault.init(folder)
        memory = Vault(folder, now=datetime.fromisoformat(case["said"])).remember(case["text"], layer="long")
        later = Vault(folder, now=datetime.fromisoformat(case["read"]))
        later.dream()
        text = later.get(memory.id).text.strip()
        right = bool(re.search(case["expected"], text)) if case["expected"] else text == case["text"]
        (revised if case["expected"] else untouched).append(right)
        if not right:
            print(f"{case['text']!r} became {text!r}")
    return {"revised_right": mean(revised), "wrongly_changed": untouched.count(False)}


def capture(root: Path, data: Iterable[dict[str, Any]], keep: Callable[..., list[str]] | None = None) -> Scores:
    """Of the answers that a user stated word for word, how many survive, and at what share of all words."""
    if keep is None:
        from vaultmem import Vault

        vault = Vault.init(root)
        keep = lambda messages: [memory.text for memory in vault.capture(messages, dry_run=True)]  # noqa: E731
    survived, kept_words, all_words = [], 0, 0
    for item in data:
        answer, sessions = str(item["answer"]).strip(" .").lower(), item["haystack_sessions"]
        stating = [
            s
            for s in sessions
            if any(t.get("has_answer") and t["role"] == "user" and answer in t["content"].lower() for t in s)
        ]
        plain = lambda session: [{"role": t["role"], "content": t["content"]} for t in session]  # noqa: E731
        if stating:
            survived.append(any(answer in text.lower() for session in stating for text in keep(plain(session))))
        for session in sessions[:10]:
            kept_words += sum(len(text.split()) for text in keep(plain(session)))
            all_words += sum(len(t["content"].split()) for t in session)
    return {"answers": len(survived), "answers_kept": mean(survived), "words_kept": kept_words / all_words}


def links(
    root: Path,
    notes: dict[str, str],
    is_draft: Callable[[str], bool] = lambda path: zlib.crc32(path.encode()) % 5 == 0,
    open_system: Callable[[Path], Callable[[str], list[str]]] | None = None,
) -> Scores:
    """Drafts leave the vault and lose their link marks. The notes that they linked are the right suggestions."""
    kept = {path: text for path, text in notes.items() if not is_draft(path)}
    write(root, kept)
    if open_system:
        suggest = open_system(root)
    else:
        from vaultmem import Vault

        vault = Vault(root)
        suggest = lambda text: [Path(hit.path).as_posix() for hit in vault.suggest(text, k=5)]  # noqa: E731
    names = {Path(path).stem.lower() for path in kept}
    found = []
    for path in sorted(notes.keys() - kept.keys()):
        body = re.sub(r"\A---\n.*?\n---\n", "", notes[path], flags=re.S)
        linked = {m[1].split("/")[-1].strip().lower() for m in WIKILINK.finditer(body)} & names
        if linked:
            offered = suggest(WIKILINK.sub(lambda m: m[2] or m[1].split("/")[-1], body))[:5]
            found.append(len(linked & {Path(p).stem.lower() for p in offered}) / min(5, len(linked)))
    return {"drafts": len(found), "links_found@5": mean(found)}


def silence(root: Path, cases: Iterable[Case], unrelated: list[str]) -> Scores:
    """A context of 1,000 tokens holds the evidence for a real question, and nothing for an unrelated one."""
    from vaultmem import Vault

    covered, quiet, sizes = [], [], []
    for i, case in enumerate(cases):
        write(root / str(i), case.notes)
        vault = Vault(root / str(i), now=case.now)
        for question in case.questions:
            text = vault.context(question.text, budget=1000).text
            said = [case.notes[path].split("\n")[line - 1].split(": ", 1)[-1] for path, line in question.turns]
            covered.append(mean(turn in text for turn in said))
            sizes.append(len(text))
        quiet += [not vault.context(text, budget=1000).hits for text in unrelated[i::10]]
    return {"evidence_in_context": mean(covered), "silent_when_unrelated": mean(quiet), "most_characters": max(sizes)}


def unpack(archive: Path) -> dict[str, str]:
    with tarfile.open(archive) as tar:
        files = ((member.name, tar.extractfile(member)) for member in tar if member.name.endswith(".md"))
        return {name.split("/", 1)[1]: file.read().decode() for name, file in files if file}


if __name__ == "__main__":
    jobs: dict[str, Callable[..., Scores]] = {
        "conflicts": lambda root, file: conflicts(root, rows(file)),
        "plans": lambda root, file: plans(root, rows(file)),
        "capture": lambda root, file: capture(root, load(file)),
        "links": lambda root, file: links(root, unpack(file)),
        "silence": lambda root, chats, other: silence(
            root, locomo(load(chats)), [q["text"] for q in load(other)["queries"]]
        ),
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("files", type=Path, nargs="+")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scores = jobs[args.job](Path(folder), *args.files)
    print("  ".join(f"{name} {round(value, 3)}" for name, value in scores.items()))
