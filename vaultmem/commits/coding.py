"""Coding memory: what the vault says about changed code, and which memories that change outdates."""

import re

from vaultmem.commits import advice
from vaultmem.commits.staged import Remark, quoting
from vaultmem.git.edits import Versions, text_in
from vaultmem.memory import evidence
from vaultmem.memory.access import OWNER
from vaultmem.memory.model import Memory, Status
from vaultmem.memory.plan import planning
from vaultmem.memory.report import Report
from vaultmem.notes.properties import as_text
from vaultmem.notes.sources import CodeSource, code_source, note_link
from vaultmem.recall.hits import Hit, View
from vaultmem.recall.suggest import suggest
from vaultmem.store.store import Store
from vaultmem.text.words import fold

_MOST_LINES = 300
# Every project has these, so a note that names one may mean any.
_COMMON_NAME = r"(?:readme|changelog|license|makefile|dockerfile|_*init_*|_*main_*|index|setup|package|pyproject)\b"


def about_code(store: Store, name: str, versions: Versions) -> list[Remark]:
    """Memories that the change outdates, then the decisions and bug notes that concern its files and lines."""
    view = View(store, OWNER.as_agent)
    stale = [memory for memory in outdated(store, name, versions) if view.viewer.sees(memory)]
    lines = [line for old, new in versions.values() for line in _changed_lines(old, new)][:_MOST_LINES]
    diff = "\n".join([*(f"+++ b/{path}" for path in versions), *(f"+{line}" for line in lines)])
    hits = [hit for hit in suggest(view, diff, 30, None) if hit.id not in {memory.id for memory in stale}]
    citing: list[tuple[bool, Remark]] = []
    others = []
    for hit in hits:
        lead = _lead(view, hit)
        if sentence := next(filter(None, (_citation(hit, name, path) for path in versions)), None):
            citing.append((not lead, advice.remark(lead or "noted about this code", hit, sentence)))
        elif lead and not any(code.repository not in (name, None) for code in _code_sources(hit.memory)):
            others.append(hit)
    # A note that merely names the file would come up at every commit, so it shows only if there is nothing better.
    found = [each for is_plain, each in citing if not is_plain] + advice.echoes(view, others, lines)
    found = found[: advice.MOST_SUGGESTED + 1] or [each for _, each in citing][:2]
    return [quoting("this makes a memory stale", memory) for memory in stale] + found


def outdated(store: Store, name: str, versions: Versions) -> list[Memory]:
    """The current memories whose cited code was there before the change, and is not after it."""
    found: dict[str, Memory] = {}
    for path, (old, new) in versions.items():
        for memory in store.find(f"cites={path}"):
            for source in memory.sources if old and memory.status is Status.CURRENT else ():
                code = code_source(source)
                is_here = code and code.path == path and code.repository in (name, None)
                is_note = (link := note_link(source)) and evidence.find_note(store, link) is not None
                if old and code and is_here and (code.repository or not is_note):
                    part = _cited_part(memory, source, code, old)
                    if evidence.holds_code(old, part) and not (new and evidence.holds_code(new, part)):
                        found[memory.id] = memory
    return list(found.values())


def mark_stale(store: Store, name: str, versions: Versions, commit: str) -> Report:
    """The mark travels to machines that lack the code. A memory that is being edited is left alone."""
    with planning(store, OWNER, "stale") as plan:
        memories = outdated(store, name, versions)
        edited = store.git.dirty_paths() - store.writer.pending_paths() if memories and store.git.is_own else set()
        for memory in memories:
            if memory.path not in edited | store.unwritable:
                reason = f"its code changed in {name} at {commit[:7]}"
                plan.did("stale", plan.edit(memory, stale=reason), reason)
    return plan.report


def _cited_part(memory: Memory, source: str, code: CodeSource, old: bytes) -> str:
    """As it was when the memory was saved, if that is known, and else as it was before this change."""
    saved = (as_text(memory.properties.get("source_hash")) or "").rpartition(" ")[2]
    if saved.startswith("code-") and source == memory.sources[0]:
        return saved
    lines = evidence.code_lines(old)
    cited = lines[max(code.lines[0], 1) - 1 : code.lines[1]] if code.lines else lines
    return f"code-{len(cited) if code.lines else 'all'}-{evidence.digest_of_lines(cited)}"


def _code_sources(memory: Memory | None) -> list[CodeSource]:
    return [code for source in (memory.sources if memory else ()) if (code := code_source(source))]


def _citation(hit: Hit, name: str, path: str) -> str | None:
    """The sentence that names the file, by its path or the end of it."""
    if any(code.path == path and code.repository in (name, None) for code in _code_sources(hit.memory)):
        return hit.text
    for sentence in advice.sentences(hit.text):
        for word in re.findall(r"[\w./-]+", fold(sentence)):
            named, own = word.removeprefix("./").rstrip("."), fold(path)
            is_telling = "/" in named or ("." in named and not re.match(_COMMON_NAME, named))
            if is_telling and (f"/{own}".endswith(f"/{named}") or named.endswith(f"{fold(name)}/{own}")):
                return sentence
    return None


def _lead(view: View, hit: Hit) -> str | None:
    if advice.has_tag(view, hit, "bug", "bugs", "incident", "postmortem"):
        return "a bug was here before"
    if advice.is_decision(view, hit):
        return "you decided this before"
    return "remembered about this code" if hit.memory else None


def _changed_lines(old: bytes | None, new: bytes | None) -> list[str]:
    before, after = (dict.fromkeys(line.strip()[:300] for line in text_in(data).split("\n")) for data in (old, new))
    return [line for line in after | before if line and (line in after) != (line in before)]
