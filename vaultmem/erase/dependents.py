"""Our own records of what is erased. A digest would confirm a guess at the words, and a clash quotes them."""

import re
from collections import defaultdict
from zlib import crc32

from vaultmem.chats.transcripts import chat_codes, passage_digest
from vaultmem.erase import turns
from vaultmem.erase.erasure import Erasure
from vaultmem.erase.masked_lines import DIGEST, carried_into_question, has_digests
from vaultmem.erase.survey import Survey
from vaultmem.erase.versions import Version
from vaultmem.memory import clashes, evidence, ledger
from vaultmem.memory.model import flag
from vaultmem.memory.turns import TurnId, hiding_entry, is_blank, scope_digest, scope_hidden_in
from vaultmem.notes.links import name_of
from vaultmem.notes.properties import as_list
from vaultmem.notes.sources import note_link

Substitutes = dict[str, str]  # for each digest, one of the same length that takes its place


def add_to(erasure: Erasure, survey: Survey) -> None:
    digests = _Digests(erasure, survey)
    erasure.ledger_entries = _ledger_entries(erasure, digests)
    _add_questions(erasure, survey)
    going = set(erasure.removed)
    for version in survey.versions:
        data = erasure.changed.get(version, version.data)
        if version.path == ledger.PATH:
            cleaned = b"".join(map(digests.in_ledger_line, data.splitlines(keepends=True)))
        elif version not in going and has_digests(data) and digests.are_any:
            cleaned = digests.in_memory(version, data)
        else:
            continue
        if cleaned != data:
            erasure.changed[version] = cleaned


class _Digests:
    """What takes the place of each digest of erased words."""

    def __init__(self, erasure: Erasure, survey: Survey) -> None:
        changed = [(old, Version(old.path, data)) for old, data in erasure.changed.items()]
        self.reworded = [old for old, new in changed if old.is_memory and old.note.body != new.note.body]
        memories = [version for version in erasure.removed if version.is_memory] + self.reworded
        forgotten = (ledger.forgot(wording, each.scope) for each in memories for wording in each.wordings)
        self._statements = _blanks({entry.split()[1] for entry in forgotten})
        self.of_turns = _of_turns(erasure, survey, memories, changed)
        self._versions_by_name: dict[str, list[tuple[Version, Version | None]]] = defaultdict(list)
        for old, new in changed:
            self._versions_by_name[name_of(old.path)].append((old, new))
        for old in erasure.removed:
            self._versions_by_name[name_of(old.path)].append((old, None))
        self._parts: dict[str, Substitutes] = {}
        self.are_any = bool(self.of_turns or self._versions_by_name)

    def in_ledger_line(self, line: bytes) -> bytes:
        entry = line.decode(errors="replace")
        if entry.split()[:1] in ([ledger.FORGOT], [ledger.WHEN]):
            return _substituted(line, self._statements)
        scope = scope_hidden_in(entry)
        if scope:
            return _substituted(line, self.of_turns.get(scope, {}))
        return line

    def in_memory(self, memory: Version, data: bytes) -> bytes:
        substitutes: Substitutes = {}
        for scope in turns.digests_in([memory]):
            substitutes |= self.of_turns.get(scope, {})
        for link in filter(None, map(note_link, as_list(memory.note.properties.get("source")))):
            substitutes |= self._parts_of(name_of(link.target))
        if not substitutes:
            return data
        lines = data.splitlines(keepends=True)
        for key in ("turn", "source_hash"):
            start, end = memory.note.block.spans.get(key, (0, 0))
            for at in range(start, end):
                lines[at] = _substituted(lines[at], substitutes)
        return b"".join(lines)

    def _parts_of(self, name: str) -> Substitutes:
        """For the digests that a memory may hold of the note that it cites."""
        if name not in self._parts:
            gone: set[str] = set()
            kept: set[str] = set()
            for old, new in self._versions_by_name.get(name, ()):
                gone |= _digests_of_parts(old)
                if new:
                    kept |= _digests_of_parts(new)
            self._parts[name] = _blanks(gone - kept)
        return self._parts[name]


def _of_turns(
    erasure: Erasure, survey: Survey, memories: list[Version], changed: list[tuple[Version, Version]]
) -> dict[str, Substitutes]:
    """For the digests of passages, by the digest of their scope.

    A passage that is partly written over gets its new digest, so that a hidden one stays hidden.
    """
    found: dict[str, Substitutes] = defaultdict(dict)
    for scope, digests in turns.digests_in(memories).items():
        found[scope] |= _blanks(digests)
    for version in erasure.removed:
        if version.is_chat:
            found[scope_digest(version.scope)] |= _blanks(set(map(passage_digest, version.note.passages)))
    for old, new in changed:
        if not old.is_chat:
            continue
        for before, after in zip(old.note.passages, new.note.passages, strict=False):
            if before.text != after.text:
                found[scope_digest(old.scope)][passage_digest(before)] = passage_digest(after)
    if found:
        _spare_passages_that_stay(found, erasure, survey)
    return dict(found)


def _spare_passages_that_stay(by_scope: dict[str, Substitutes], erasure: Erasure, survey: Survey) -> None:
    """Their digests tell nothing that their words do not."""
    going = set(erasure.removed)
    for chat in survey.notes:
        if not chat.is_chat or chat in going:
            continue
        substitutes = by_scope.get(scope_digest(chat.scope))
        if substitutes:
            cleaned = Version(chat.path, erasure.changed.get(chat, chat.data))
            for passage in cleaned.note.passages:
                substitutes.pop(passage_digest(passage), None)


def _ledger_entries(erasure: Erasure, digests: _Digests) -> set[str]:
    """What keeps capture and import from bringing the words back, and a hidden turn from being shown."""
    entries = set()
    for memory in [*erasure.removed, *digests.reworded]:
        entries |= set(TurnId.of(memory.note.properties).erasure_entries())
    for chat in [*erasure.removed, *erasure.changed]:
        if chat.is_chat:
            entries |= {ledger.erased(code) for code in chat_codes(chat.note)}
    hiding = [each for each in erasure.removed if flag(each.note.properties, "private")]
    for scope, hidden in turns.digests_in(hiding).items():
        substitutes = digests.of_turns.get(scope, {})
        staying = {substitutes.get(digest, digest) for digest in hidden}
        entries |= {hiding_entry(digest, scope) for digest in staying if not is_blank(digest)}
    return entries


def _add_questions(erasure: Erasure, survey: Survey) -> None:
    changed = erasure.changed_by_path()
    gone = erasure.paths | {version.path for version in erasure.removed}
    for version in survey.versions:
        original = clashes.parse(version.data) if clashes.is_question(version.path) else None
        if original is None:
            continue
        clash = original
        if clash.path in gone:
            erasure.paths.add(version.path)
            continue
        for old in changed.get(clash.path, ()):
            clash = carried_into_question(old.data, erasure.changed[old], clash)
        clash = clash._replace(path=erasure.names.get(clash.path, clash.path))
        if clash != original:
            erasure.changed[version] = clash.render()


def _digests_of_parts(version: Version) -> set[str]:
    note = version.note
    parts = ["", *(heading.text for heading in note.headings), *re.findall(r"(?m)\^[A-Za-z0-9-]+$", note.body)]
    found = {evidence.digest_of_part(note, part) for part in parts}
    return {f"{crc32(note.data):08x}", *evidence.sentences_of(note), *filter(None, found)}


def _blanks(digests: set[str]) -> Substitutes:
    return {digest: re.sub("[0-9a-f]", "0", digest) for digest in digests}


def _substituted(line: bytes, substitutes: Substitutes) -> bytes:
    return re.sub(DIGEST, lambda found: substitutes.get(found[0].decode(), found[0].decode()).encode(), line)
