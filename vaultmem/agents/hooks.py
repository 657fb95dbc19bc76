"""Claude Code's hooks: `python -m vaultmem.agents.hooks VAULT SCOPE`, with the event as JSON on standard input."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vaultmem.agents.projects import project_name
from vaultmem.errors import VaultError, warn
from vaultmem.notes.paths import own_folder, replace_file
from vaultmem.process import run_briefly
from vaultmem.text.messages import own_paragraphs, without_injected
from vaultmem.text.words import digest

if TYPE_CHECKING:
    from vaultmem.vault import Vault

BRIEFING_TOKENS, PROMPT_TOKENS = 1200, 500
_PROMPT_CHARACTERS = 2000  # of a longer prompt, the start and the end are searched for
_THREAD_REQUESTS, _REQUEST_CHARACTERS = 3, 300
_MOST_EVENT_BYTES = 20_000_000
_STATE_SECONDS = 30 * 86400  # as long as Claude Code keeps a conversation


class Given(set[str]):
    """What a conversation has been given. It holds digests, since a memory's path has some of its words."""

    def __contains__(self, key: object) -> bool:
        return super().__contains__(_mark(key))


class Conversation:
    def __init__(self, vault: "Vault", event: dict[str, str]) -> None:
        self.event, self.user = event, vault
        # `cwd` follows Claude into other folders.
        self.project = project_name(Path(os.environ.get("CLAUDE_PROJECT_DIR") or event.get("cwd") or "."))
        self.vault = vault.scoped(f"{vault.scope}/{self.project}")
        self.source = f"Claude Code conversation {event['session_id']}"
        self.state = own_folder(vault.path, "local/conversations") / _mark(self.source)

    def start(self) -> str:
        """The briefing. A resumed conversation still holds what it was given; a compacted one has lost it."""
        for file in self.state.parent.glob("[!.]*"):
            with suppress(FileNotFoundError):  # another conversation is pruning too
                if time.time() - file.stat().st_mtime > _STATE_SECONDS:
                    file.unlink()
        return self._recall(None, BRIEFING_TOKENS, afresh=self.event.get("source") in ("compact", "clear"))

    def prompt(self) -> str:
        typed, half = without_injected(self.event["prompt"]), _PROMPT_CHARACTERS // 2
        query = typed if len(typed) <= _PROMPT_CHARACTERS else f"{typed[:half]} {typed[-half:]}"
        return self._recall(query, PROMPT_TOKENS) if query else ""

    def compact(self) -> None:
        self._keep_thread(self._messages(), may_create=True)

    def end(self) -> None:
        messages = self._messages()
        self.user.capture(messages, source=self.source, project=self.project)
        self._keep_thread(messages, may_create=False)

    def _recall(self, query: str | None, budget: int, *, afresh: bool = False) -> str:
        state = self.state
        given = Given(state.read_text("ascii", "replace").split() if state.is_file() and not afresh else ())
        context = self.vault.context(query, budget, memories_only=True, skip=given)
        if context.hits or afresh:
            replace_file(state, " ".join([*given, *(_mark(hit.id or hit.place) for hit in context.hits)]).encode())
        return context.text if context.hits else ""

    def _messages(self) -> list[dict[str, object]]:
        from vaultmem.notes.exports import read_chats

        try:
            chats = list(read_chats(Path(self.event["transcript_path"]).expanduser(), lambda _: None))
        except VaultError:  # a conversation that was opened and closed has no transcript
            return []
        return [{"role": turn.role, "content": turn.text, "time": turn.time} for chat in chats for turn in chat.turns]

    def _keep_thread(self, messages: list[dict[str, object]], *, may_create: bool) -> None:
        """One working memory for each conversation, with the user's last requests."""
        requests = _requests(messages)
        text, why = "The user's last requests: " + " | ".join(requests), f"The thread of {self.source}"
        kept = next((each for each in self.vault.memories(kind="working") if each.why == why), None)
        if kept and requests:
            self.vault.update(kept.id, text)
        elif kept and messages:
            self.vault.forget(kept.id)
        elif requests and may_create:
            self.vault.remember(text, kind="working", why=why)


def _requests(messages: list[dict[str, object]]) -> list[str]:
    """Without pastes and all that capture withholds. Lasting statements are left to capture."""
    from vaultmem.text.confidences import Said, has_gap, without_confidences
    from vaultmem.text.statements import on_the_record, statements
    from vaultmem.text.statements.withholding import tells_of_sensitive

    def is_passing(sentence: str) -> bool:
        if has_gap(sentence) or tells_of_sensitive(sentence):
            return False
        return all(each.kind == "working" for each in statements([{"role": "user", "content": sentence}]))

    texts = without_confidences([Said(str(each["role"]), str(each["content"])) for each in messages])
    kept = [message | {"content": text} for message, text in zip(messages, texts, strict=True)]
    requests: list[str] = []
    for _, text in reversed(on_the_record(kept)):
        request = " ".join(each for paragraph in own_paragraphs(text) for each in paragraph if is_passing(each))
        if len(request.encode()) > 20:  # more than "ok thanks"
            requests.insert(0, request[:_REQUEST_CHARACTERS] + "…" * (len(request) > _REQUEST_CHARACTERS))
        if len(requests) == _THREAD_REQUESTS:
            break
    return requests


def _mark(key: object) -> str:
    return f"{digest(str(key)):016x}"


# Event: what to do, and the seconds that it may take.
READING_EVENTS = {"SessionStart": (Conversation.start, 60), "UserPromptSubmit": (Conversation.prompt, 15)}
EVENTS = {**READING_EVENTS, "PreCompact": (Conversation.compact, 30), "SessionEnd": (Conversation.end, 60)}


def handle(root: str, scope: str, event: dict[str, str]) -> None:
    from vaultmem.memory.dream import dream_if_due
    from vaultmem.vault import Vault

    name = event["hook_event_name"]
    vault = Vault(root, download=False).scoped(scope).for_agent("claude-code")
    if name in EVENTS and not vault.store.is_paused:
        dream_if_due(vault.store)
        if text := EVENTS[name][0](Conversation(vault, event)):
            print(json.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}))


def _event() -> dict[str, str]:
    data = sys.stdin.buffer.read(_MOST_EVENT_BYTES + 1)
    if len(data) > _MOST_EVENT_BYTES:
        raise VaultError(f"Its input is over the limit of {_MOST_EVENT_BYTES // 10**6} MB.")
    event: dict[str, str] = json.loads(data)
    return event


def main() -> None:
    try:
        root, scope = sys.argv[1:]
        handle(root, scope, _event())
    except Exception as error:  # any other exit code would interrupt the user, or even erase their prompt
        warn(f"The hook did nothing: {error if isinstance(error, VaultError) else repr(error)}")


if __name__ == "__main__":
    run_briefly(main)
