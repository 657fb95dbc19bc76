"""Coding memory: what the vault says about changed code, and which memories that change outdates."""

import re

from vaultmem.commits import advice
from vaultmem.commits.remarks import Remark, quoting, quoting_hit
from vaultmem.commits.sentences import sentences
from vaultmem.git.edits import Versions, text_in
from vaultmem.memory import evidence
from vaultmem.memory.access import OWNER
from vaultmem.memory.model import Memory, Status
from vaultmem.memory.report import Report
from vaultmem.notes.sources import CodeSource, code_source, note_link
from vaultmem.recall.hits import Hit, View
from vaultmem.recall.suggest import suggest
from vaultmem.store.planning import planning
from vaultmem.store.store import Store
from vaultmem.text.words import fold

_MOST_LINES = 300
_LONGEST_LINE = 300
_MOST_CANDIDATES = 30
_MOST_MENTIONS = 2
# Every project has these, so a note that names one may mean any.
_COMMON_NAME = r"(?:readme|changelog|license|makefile|dockerfile|_*init_*|_*main_*|index|setup|package|pyproject)\b"


def about_code(store: Store, name: str, versions: Versions) -> list[Remark]:
    """Memories that a change in the repository `name` outdates, then the decisions and bug notes that concern it."""
    view = View(store, OWNER.as_agent)
    stale = [memory for memory in outdated(store, name, versions) if view.viewer.sees(memory)]
    stale_ids = {memory.id for memory in stale}
    lines = _changed_lines(versions)[:_MOST_LINES]
    diff = [f"+++ b/{path}" for path in versions] + [f"+{line}" for line in lines]
    hits = suggest(view, "\n".join(diff), _MOST_CANDIDATES, None)
    others = [hit for hit in hits if hit.id not in stale_ids]
    remarks = [quoting("this makes a memory stale", memory) for memory in stale]
    return remarks + _concerning(view, others, name, list(versions), lines)


def outdated(store: Store, name: str, versions: Versions) -> list[Memory]:
    """The current memories whose cited code was there before the change, and is not after it."""
    found: dict[str, Memory] = {}
    for path, (old, new) in versions.items():
        if not old:
            continue
        for memory in store.catalogue.citing(path):
            if memory.status is not Status.CURRENT:
                continue
            for part in _cited_parts(store, memory, name, path, old):
                is_still_there = new and evidence.holds_code(new, part)
                if not is_still_there and evidence.holds_code(old, part):
                    found[memory.id] = memory
    return list(found.values())


def mark_stale(store: Store, name: str, versions: Versions, commit: str) -> Report:
    """Writes `stale` into the outdated memories, so that machines which lack the code know it too.

    A memory that is being edited is left alone.
    """
    with planning(store, OWNER, "stale") as plan:
        memories = outdated(store, name, versions)
        edited = store.files.edited_by_user() if memories else set()
        reason = f"its code changed in {name} at {commit[:7]}"
        for memory in plan.editable(memories):
            if memory.path not in edited:
                plan.did("stale", plan.edit(memory, stale=reason), reason)
    return plan.report


def _concerning(view: View, hits: list[Hit], name: str, paths: list[str], lines: list[str]) -> list[Remark]:
    """Remarks on the memories, decisions and bug notes that name a changed file or speak of a changed line."""
    citing = []
    mentions = []
    not_citing = []
    for hit in hits:
        lead = _lead(view, hit)
        sentence = _citation(hit, name, paths)
        if sentence and lead:
            citing.append(quoting_hit(lead, hit, sentence))
        elif sentence:
            mentions.append(quoting_hit("noted about this code", hit, sentence))
        elif lead and all(_may_be_in(name, code) for code in _code_sources(hit)):
            not_citing.append(hit)
    found = citing + advice.echoes(view, not_citing, lines)
    if found:
        return found[: advice.MOST_SUGGESTED + 1]
    # A note that merely names the file would come up at every commit, so it shows only if there is nothing better.
    return mentions[:_MOST_MENTIONS]


def _cited_parts(store: Store, memory: Memory, name: str, path: str, old: bytes) -> list[str]:
    """The digest of each part of a file that a memory cites."""
    parts = []
    for source in memory.sources:
        code = code_source(source)
        if not code or code.path != path or not _may_be_in(name, code):
            continue
        if code.repository or not _is_note(store, source):
            parts.append(_cited_part(memory, source, code, old))
    return parts


def _cited_part(memory: Memory, source: str, code: CodeSource, old: bytes) -> str:
    """The digest of the cited lines as they were when the memory was saved, or else before this change."""
    saved = evidence.saved_digest_of_code(memory)
    if saved and source == memory.sources[0]:
        return saved
    return evidence.digest_of_code(code, old)


def _is_note(store: Store, source: str) -> bool:
    link = note_link(source)
    return link is not None and store.sources.find(link) is not None


def _may_be_in(name: str, code: CodeSource) -> bool:
    """Whether the source names this repository, or none."""
    return code.repository in (name, None)


def _code_sources(hit: Hit) -> list[CodeSource]:
    if not hit.memory:
        return []
    sources = [code_source(source) for source in hit.memory.sources]
    return [code for code in sources if code]


def _citation(hit: Hit, name: str, paths: list[str]) -> str | None:
    """The sentence that names one of the files, or the whole of a memory whose source it is."""
    cited = {code.path for code in _code_sources(hit) if _may_be_in(name, code)}
    for path in paths:
        if path in cited:
            return hit.text
        for sentence in sentences(hit.text):
            if _names_file(sentence, name, path):
                return sentence
    return None


def _names_file(sentence: str, name: str, path: str) -> bool:
    """Whether it holds the file's path, the end of that path, or a longer one that leads through the repository."""
    path = fold(path)
    for word in re.findall(r"[\w./-]+", fold(sentence)):
        named = word.removeprefix("./").rstrip(".")
        is_telling = "/" in named or ("." in named and not re.match(_COMMON_NAME, named))
        if not is_telling:
            continue
        if f"/{path}".endswith(f"/{named}") or named.endswith(f"{fold(name)}/{path}"):
            return True
    return False


def _lead(view: View, hit: Hit) -> str | None:
    """The words that open a remark on a bug note, a decision or a memory. Other notes have none."""
    if advice.has_tag(view, hit, "bug", "bugs", "incident", "postmortem"):
        return "a bug was here before"
    if advice.is_decision(view, hit):
        return "you decided this before"
    if hit.memory:
        return "remembered about this code"
    return None


def _changed_lines(versions: Versions) -> list[str]:
    """Of each file, the lines that were added and then those that were removed."""
    changed = []
    for old, new in versions.values():
        before = _distinct_lines(old)
        after = _distinct_lines(new)
        changed += [line for line in after if line not in before]
        changed += [line for line in before if line not in after]
    return changed


def _distinct_lines(data: bytes | None) -> dict[str, None]:
    """The lines that are not empty, as an ordered set."""
    lines = [line.strip()[:_LONGEST_LINE] for line in text_in(data).split("\n")]
    return dict.fromkeys(line for line in lines if line)
