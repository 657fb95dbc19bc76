"""A conversation's thread: one working memory with the user's last requests, which outlives a compaction."""

from pathlib import Path
from typing import TYPE_CHECKING

from vaultmem.errors import VaultError
from vaultmem.notes.exports import read_chats
from vaultmem.text.confidences import Said, has_gap, without_confidences
from vaultmem.text.messages import own_paragraphs
from vaultmem.text.statements import on_the_record, statements
from vaultmem.text.statements.withholding import tells_of_sensitive

if TYPE_CHECKING:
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
    requests = _last_requests(messages)
    text = "The user's last requests: " + " | ".join(requests)
    why = f"The thread of {source}"
    kept = next((memory for memory in vault.memories(kind="working") if memory.why == why), None)
    if kept and requests:
        vault.update(kept.id, text)
    elif kept and messages:
        vault.forget(kept.id)
    elif requests and may_create:
        vault.remember(text, kind="working", why=why)


def _last_requests(messages: Messages) -> list[str]:
    """The user's last requests, oldest first, without pastes and all that capture withholds."""
    texts = without_confidences([Said(str(each["role"]), str(each["content"])) for each in messages])
    kept = [message | {"content": text} for message, text in zip(messages, texts, strict=True)]
    requests: list[str] = []
    for _, text in reversed(on_the_record(kept)):
        sentences = [sentence for paragraph in own_paragraphs(text) for sentence in paragraph]
        request = " ".join(filter(_is_passing, sentences))
        if len(request.encode()) <= _SMALL_TALK_BYTES:
            continue
        if len(request) > _REQUEST_CHARACTERS:
            request = f"{request[:_REQUEST_CHARACTERS]}…"
        requests.insert(0, request)
        if len(requests) == _MOST_REQUESTS:
            break
    return requests


def _is_passing(sentence: str) -> bool:
    """Whether a sentence belongs in the thread. Lasting statements are left to capture."""
    if has_gap(sentence) or tells_of_sensitive(sentence):
        return False
    return all(each.kind == "working" for each in statements([{"role": "user", "content": sentence}]))
