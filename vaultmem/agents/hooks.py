"""A client's hooks: `python -m vaultmem.agents.hooks VAULT SCOPE [CLIENT]`. The event is JSON on standard input."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from vaultmem.chats.projects import project_name
from vaultmem.errors import VaultError, warn
from vaultmem.process import run_briefly
from vaultmem.recall.conversation import briefing, for_prompt
from vaultmem.setup.clients import CLIENTS, UNNAMED_CLIENT, Client, Step
from vaultmem.setup.state import lacks_reader, why_paused

if TYPE_CHECKING:
    from vaultmem.vault import Vault

_MOST_EVENT_BYTES = 20_000_000
_NO_READER = "Until you run `vaultmem index`, only what you ask to have remembered is kept."


class Conversation:
    """One event of a conversation, with a method for each step."""

    def __init__(self, vault: "Vault", event: dict[str, str], client: Client = UNNAMED_CLIENT) -> None:
        self.event = event
        self.source = f"{client.title} conversation {event['session_id']}"
        self.project = project_name(_project_folder(client, event))
        self.notices: list[str] = []  # for the user
        self.user_vault = vault
        self.project_vault = vault.scoped(f"{vault.scope}/{self.project}")

    def take(self, step: Step) -> str:
        """Gives what the agent is to be told, or ""."""
        match step:
            case Step.START:
                return self.start()
            case Step.PROMPT:
                return self.prompt()
            case Step.COMPACT:
                self.compact()
            case Step.END:
                self.end()
        return ""

    def start(self) -> str:
        # A resumed conversation still holds what it was given; a compacted or cleared one has lost it.
        afresh = self.event.get("source") in ("compact", "clear")
        if lacks_reader():
            self.notices.append(_NO_READER)
        return briefing(self.project_vault, self.source, afresh=afresh)

    def prompt(self) -> str:
        return for_prompt(self.project_vault, self.source, self.event["prompt"])

    def compact(self) -> None:
        from vaultmem.chats.thread import keep_thread, messages_in

        keep_thread(self.project_vault, messages_in(self._transcript), self.source, may_create=True)

    def end(self) -> None:
        from vaultmem.chats.thread import keep_thread, messages_in

        messages = messages_in(self._transcript)
        for memory in self.user_vault.capture(messages, source=self.source, project=self.project):
            self.notices += [f"Saved {memory.id}. {memory.verdict_on(other)} {other.id}." for other in memory.conflicts]
        keep_thread(self.project_vault, messages, self.source, may_create=False)

    @property
    def _transcript(self) -> Path:
        return Path(self.event["transcript_path"]).expanduser()


def _project_folder(client: Client, event: dict[str, str]) -> Path:
    named = os.environ.get(client.hooks.project_variable) if client.hooks else None
    return Path(named or event.get("cwd") or ".")


def handle(event: dict[str, str], root: str, scope: str, client_name: str = UNNAMED_CLIENT.name) -> None:
    """Answer one event on standard output, if there is anything to say."""
    from vaultmem.store.dreaming import dream_if_due
    from vaultmem.vault import Vault

    client = CLIENTS[client_name]
    name = event["hook_event_name"]
    vault = Vault(root, download=False).scoped(scope).for_agent(client.name)
    if not client.hooks or name not in client.hooks.events or why_paused(vault.store):
        return
    dream_if_due(vault.store)
    step, _ = client.hooks.events[name]
    conversation = Conversation(vault, event, client)
    text = conversation.take(step)
    answer: dict[str, object] = {}
    if text:
        answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": text}
    if conversation.notices:
        answer["systemMessage"] = "\n".join(f"vaultmem: {notice}" for notice in conversation.notices)
    if answer:
        print(json.dumps(answer))


def _read_event() -> dict[str, str]:
    data = sys.stdin.buffer.read(_MOST_EVENT_BYTES + 1)
    if len(data) > _MOST_EVENT_BYTES:
        raise VaultError(f"Its input is over the limit of {_MOST_EVENT_BYTES // 10**6} MB.")
    event: dict[str, str] = json.loads(data)
    return event


def main() -> None:
    """Always ends well: any other exit code would interrupt the user, or even erase their prompt."""
    try:
        handle(_read_event(), *sys.argv[1:])
    except VaultError as error:
        warn(f"The hook did nothing: {error}")
    except Exception as error:
        warn(f"The hook did nothing: {error!r}")


if __name__ == "__main__":
    run_briefly(main)
