"""A chat as a note: what its turns look like there, and which of its passages a statement came from."""

import os
import re
from collections.abc import Collection, Iterator
from datetime import datetime
from pathlib import Path

from vaultmem.errors import printable
from vaultmem.index.columns import spoken_text
from vaultmem.memory import ledger
from vaultmem.memory.access import OWNER
from vaultmem.memory.plan import Plan
from vaultmem.memory.turns import words_digest
from vaultmem.notes.chats import Chat, Turn
from vaultmem.notes.note import Note
from vaultmem.notes.passages import ASSISTANT_ROLES, CUT, USER_ROLES, Passage, outline
from vaultmem.notes.properties import NewValue, as_text
from vaultmem.notes.sources import note_link
from vaultmem.store import keys, masks
from vaultmem.store.store import Store
from vaultmem.text.asides import PRIVATE
from vaultmem.text.confidences import Said, without_confidences
from vaultmem.text.echoes import rare_words as rare_words
from vaultmem.text.echoes import stems
from vaultmem.text.secrets import redact
from vaultmem.text.words import content_words, digest, fold, stem

TAG = "chat"
LEFT_OUT = "[forgotten]"

_FENCE = r"[ \t>]*(`{3,}+(?!.*`)|~{3,})\s*(\S*)"
_ROLE = rf"(?im)^(?=[ \t*_]*(?:{'|'.join(sorted(USER_ROLES | ASSISTANT_ROLES))})[*_]*:)"
# Obsidian's plugins run code blocks by their language, so only these keep theirs.
_LANGUAGES = r"bash|sh|c|cpp|csharp|css|diff|go|html|java|javascript|js|json|python|ruby|rust|sql|toml|typescript|yaml"
# A zero-width space after each of these leaves the text looking the same, and makes it only text.
_ACTIVE_IN_CODE = r"<(?=%)|^(?=\s*\$?=)"  # Templater; Dataview
_ACTIVE = (
    r"<(?=[\w/!?%])|!(?=\[)|\[(?=\[)|(?<!\S)#(?=[^\W\d])"  # HTML, embeds, links and tags
    r"|`(?=``|\s*\$?=)|~(?=~~)|%(?=%)|\$(?=\$)"  # Dataview, and blocks that might never close
)


def as_kept(chat: Chat) -> Chat:
    """The chat without its secrets and private parts. Nothing is taken from a chat, or written of it, before this."""
    texts = without_confidences([Said(turn.role, turn.text) for turn in chat.turns])
    turns = [turn._replace(text=text.rstrip()) for turn, text in zip(chat.turns, texts, strict=True)]
    altered = [(turn.text, text) for turn, text in zip(chat.turns, texts, strict=True) if turn.text != text]
    # A title sums the chat up, with what was taken out of it.
    tells = any(PRIVATE in kept or (stems(said) - stems(kept)) & stems(chat.title) for said, kept in altered)
    return chat._replace(title="" if tells else redact(chat.title), turns=turns)


def note_of(plan: Plan, chat: Chat) -> Note:
    """The chat's note wherever it has been moved to, or an empty one. Its name tells nothing of what was said."""
    alias = _alias(plan, chat)
    day = f"{chat.time.date()} " if chat.time else ""
    moved = plan.store.sources.paths_named(alias, OWNER)
    path = min(moved, key=len, default=f"chats/{day}{alias}.md")
    return Note(path, plan.read(path) or b"")


def new_turns(note: Note, chat: Chat) -> list[Turn]:
    """A note lists the turns that it was given, so that words taken out of it are never put back."""
    known = set(re.findall(r"\w{8}", as_text(note.properties.get("turns")) or ""))
    return [turn for turn in chat.turns if _code(turn.id) not in known]


def is_erased(plan: Plan, note: Note, chat: Chat) -> bool:
    """Whether words were erased from a note that is gone since, so that writing it anew would bring them back."""
    return not note.data and ledger.erased(_chat_code(plan, chat)) in plan.store.ledger


def chat_codes(note: Note) -> list[str]:
    """The code by which an imported chat's note is known. Other notes have none."""
    is_imported = "export" in note.properties and "turns" in note.properties
    return re.findall(r"-([0-9a-f]{12})\b", " ".join(note.aliases)) if is_imported else []


def extended(plan: Plan, note: Note, chat: Chat, hidden: Collection[str], **properties: NewValue) -> Note:
    """The note with the chat's new turns at its end, but for passages with a `hidden` digest."""
    turns = new_turns(note, chat)
    started = on_clock(plan, chat.time) or plan.now
    day = "".join(re.findall(r"(?m)^## (\d{4}-\d\d-\d\d)$", note.body)[-1:])
    blocks = [note.body.strip()] if note.body.strip() else []
    for turn in turns:
        said = on_clock(plan, turn.time)
        if said and said.date().isoformat() != day:
            day = said.date().isoformat()
            blocks.append(f"## {day}")
        blocks.append(_without(as_markdown(turn), hidden) if hidden else as_markdown(turn))
    opening: dict[str, NewValue] = {
        "title": _inert(chat.title[:200], _ACTIVE) or None,
        "created": started,
        "aliases": [_alias(plan, chat)],
        "tags": [f"{TAG}/{chat.origin}"],
        "scope": plan.viewer.scope,
    }
    codes = (as_text(note.properties.get("turns")) or "") + "".join(_code(turn.id) for turn in turns)
    return note.edited(({} if note.data else opening | properties) | {"turns": codes}, "\n\n".join(blocks))


def export_label(path: Path) -> str:
    """Its name, and a code for its place, since every product calls its export conversations.json."""
    place = os.path.realpath(os.path.expanduser(path))
    return f"{printable(os.path.basename(os.path.abspath(path)))} {_code(place)}"


def notes_from(store: Store, plan: Plan, source: str) -> list[str]:
    """The viewer's chat notes that came from an export's path, or else from its name, a product, a folder or a link."""
    snapshot = store.snapshot
    scope = plan.viewer.scope
    own = masks.visible(snapshot, plan.viewer) & snapshot.mask(keys.tag(TAG))
    if scope:
        own &= snapshot.mask(keys.under(scope))
    labels = {}
    for row in own.nonzero()[0].tolist():
        properties = Note("", plan.read(snapshot.path(row)) or b"").properties
        if "turns" in properties:
            labels[row] = as_text(properties.get("export")) or ""
    rows = [row for row, label in labels.items() if label[-8:] == export_label(Path(source))[-8:]]
    if not rows:
        name = fold(source).strip().rstrip("/")
        named = snapshot.mask(keys.tag(f"{TAG}/{name.replace(' ', '-')}"), keys.folder(name))
        if note_link(source):
            named |= snapshot.mask(keys.name(source))
        rows = [row for row, label in labels.items() if named[row] or fold(label[:-9]) == name]
    return [snapshot.path(row) for row in rows]


def as_markdown(turn: Turn) -> str:
    """A turn that cannot speak for another, date or swallow what follows it, load anything or run anything."""
    text = "\n".join(_blocks(turn.text))
    opens_block = re.match(r"```|~~~|[-*|>] |\d+\. ", text)
    return f"**{turn.role}:**\n{text}" if opens_block else f"**{turn.role}:** {text}"


def passage_digests(statement: str, turns: list[Turn]) -> list[str]:
    """Of the passage of the first turn that a statement came from, then of others that repeat most of it, and of those
    in the reply that have one of its rare words."""
    wanted = set(map(stem, content_words(statement)))

    def shared(passage: Passage) -> int:
        return len(wanted.intersection(map(stem, content_words(passage.said))))

    own, *later = (outline(as_markdown(turn), 1)[0] for turn in turns)
    echoes = [each for passages in (own, *later) for each in passages if 2 * shared(each) >= len(wanted) > 0]
    rare = set(map(fold, rare_words(statement)))
    replies = [each for passages in later for each in passages if rare.intersection(content_words(each.said))]
    chosen = [max(own, key=shared), *sorted(echoes, key=shared, reverse=True)[:6], *replies[:12]]
    return list(dict.fromkeys(map(passage_digest, chosen)))


def passage_digest(passage: Passage) -> str:
    return words_digest(digest(spoken_text(passage)))


def on_clock(plan: Plan, time: datetime | None) -> datetime | None:
    """Programs stamp messages in UTC, but "yesterday" counts from the user's own day."""
    if time and not time.utcoffset() and 1 < time.year < 9999:
        time = time.astimezone(plan.now.tzinfo)
    return time and time.replace(microsecond=0)


def _blocks(text: str) -> Iterator[str]:
    """Prose and code in turn. Every fence is closed, and stands at the margin, where all readers agree on it."""
    run: list[str] = []
    fence = ""
    for line in text.split("\n"):
        if fence and re.fullmatch(rf"[ \t>]*{fence}[ \t>{fence[0]}]*", line):
            yield _as_code(run, fence)
            run = []
            fence = ""
            continue
        opening = None if fence else re.match(_FENCE, line)
        if not opening:
            run.append(line)
            continue
        if run:
            yield _as_prose(run)
        run = []
        fence, language = opening.groups()
        yield fence + language if re.fullmatch(_LANGUAGES, language) else fence
    if fence:
        yield _as_code(run, fence)
    elif run:
        yield _as_prose(run)


def _as_code(lines: list[str], fence: str) -> str:
    """The lines of a code block, and the fence that closes it."""
    code = _inert("\n".join(lines), _ACTIVE_IN_CODE)
    return f"{code}\n{fence}"


def _as_prose(lines: list[str]) -> str:
    """Headings become bold text, and a line that starts as a turn does becomes a quotation."""
    prose = re.sub(r"(?m)^ {0,3}#{1,6}[ \t\xa0]+(.*)", r"**\1**", "\n".join(lines))
    return _inert(re.sub(_ROLE, "> ", prose), _ACTIVE)


def _inert(text: str, active: str) -> str:
    return re.sub(active, "\\g<0>\u200b", text)


def _without(markdown: str, hidden: Collection[str]) -> str:
    for passage in outline(markdown, 1)[0]:
        if not passage.is_code and passage_digest(passage) in hidden and (words := passage.said.strip(f"{CUT} ")):
            markdown = markdown.replace(words, LEFT_OUT)
    return markdown


def _alias(plan: Plan, chat: Chat) -> str:
    return f"{chat.origin}-{_chat_code(plan, chat)}"


def _chat_code(plan: Plan, chat: Chat) -> str:
    return f"{digest(f'{plan.viewer.scope} {chat.id}'):016x}"[:12]


def _code(text: str) -> str:
    return f"{digest(text):016x}"[:8]
