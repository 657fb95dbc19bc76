"""A conversation's thread: one working memory with the user's last requests, which outlives a compaction."""

from pathlib import Path
from typing import TYPE_CHECKING

from vaultmem.chats.statements import statements
from vaultmem.errors import VaultError
from vaultmem.notes.exports import read_chats
from vaultmem.text.chat_secrets import Said, has_gap, without_confidences
from vaultmem.text.messages import own_paragraphs, typed_text
from vaultmem.text.off_record import off_the_record
from vaultmem.text.withholding import tells_of_sensitive
from vaultmem.text.words import plain

if TYPE_CHECKING:
    from vaultmem.models.reader.reader import Reader
    from vaultmem.vault import Vault

_MOST_REQUESTS = 3
_REQUEST_CHARACTERS = 300
_SMALL_TALK_BYTES = 20  # enough for "ok thanks"

Messages = list[dict[str, object]]


def messages_in(transcript: Path) -> Messages:
    """A transcript's turns, as `capture` takes them."""
    try:
        chats = list(read_chats(transcript, lambda _: None))
    except VaultError:  # a conversation that was opened and closed has no transcript
        return []
    return [{"role": turn.role, "content": turn.text, "time": turn.time} for chat in chats for turn in chat.turns]


def keep_thread(vault: "Vault", messages: Messages, source: str, *, may_create: bool) -> None:
    """Bring the thread of the conversation `source` up to date, or drop it if the user took all of it back."""
    requests = _last_requests(vault.store.reader, messages)
    text = "The user's last requests: " + " | ".join(requests)
    why = f"The thread of {source}"
    kept = next((memory for memory in vault.memories(kind="working") if memory.why == why), None)
    if kept and requests:
        vault.update(kept.id, text)
    elif kept and messages:
        vault.forget(kept.id)
    elif requests and may_create:
        vault.remember(text, kind="working", why=why)


def _last_requests(reader: "Reader | None", messages: Messages) -> list[str]:
    """The user's last requests, oldest first, without pastes and all that capture withholds."""
    given = [Said(str(each["role"]), str(each["content"])) for each in messages]
    turns = [Said(turn.role, text) for turn, text in zip(given, without_confidences(given), strict=True)]
    left_out = off_the_record({"role": role, "content": text} for role, text in turns)
    requests: list[str] = []
    for at in reversed(range(len(turns))):
        if turns[at].role != "user" or at in left_out:
            continue
        request = _request_in(reader, turns[at])
        if len(request.encode()) <= _SMALL_TALK_BYTES:
            continue
        if len(request) > _REQUEST_CHARACTERS:
            request = f"{request[:_REQUEST_CHARACTERS]}…"
        requests.insert(0, request)
        if len(requests) == _MOST_REQUESTS:
            break
    return requests


def _request_in(reader: "Reader | None", turn: Said) -> str:
    """The sentences of a message that belong in the thread. Lasting statements are left to capture."""
    lasting = [plain(statement.text) for statement in statements(reader, [turn]).kept]
    passing = []
    for paragraph in own_paragraphs(typed_text(turn.text)):
        for sentence in paragraph:
            is_lasting = any(each in plain(sentence) or plain(sentence) in each for each in lasting)
            if not (is_lasting or has_gap(sentence) or tells_of_sensitive(sentence)):
                passing.append(sentence)
    return " ".join(passing)
