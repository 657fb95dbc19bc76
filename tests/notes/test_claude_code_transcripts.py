"""Transcripts in the shapes that Claude Code 2.1.358 writes, and in those reported of older versions."""

import json

import pytest
from support import texts

from vaultmem import VaultError
from vaultmem.notes.exports import read_chats

REFUSED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, "
    "the new_string was NOT written to the file). To tell you how to proceed, the user said:\n"
)


class Transcript:
    def __init__(self, path):
        self.path = path
        self.lines = []
        self.last = None

    def write(self, kind, **fields):
        time = f"2026-08-02T09:{len(self.lines):02}:00Z"
        self.lines.append({"type": kind, "sessionId": "s", "timestamp": time, **fields})
        self.path.write_text("\n".join(map(json.dumps, self.lines)))
        return time

    def add(self, kind, **fields):
        key = f"line-{len(self.lines)}"
        self.write(kind, **{"uuid": key, "parentUuid": self.last, "entrypoint": "cli", **fields})
        self.last = key
        return key

    def user(self, content, **fields):
        return self.add("user", message={"content": content}, **fields)

    def reply(self, text="Fine.", **fields):
        return self.add("assistant", message={"content": [{"type": "text", "text": text}]}, **fields)

    def result(self, content, is_error=True, **fields):
        return self.user([{"type": "tool_result", "content": content, "is_error": is_error}], **fields)

    def queue(self, operation, content=None):
        return self.write("queue-operation", operation=operation, content=content)

    def attach(self, prompt, typed_at, **fields):
        attachment = {"type": "queued_command", "prompt": prompt, "commandMode": "prompt", **fields}
        self.add("attachment", attachment=attachment, timestamp=typed_at)

    def command(self, name, arguments):
        self.user(f"<command-name>/{name}</command-name>\n<command-args>{arguments}</command-args>")

    def turns(self):
        return [turn for chat in read_chats(self.path, lambda _: None) for turn in chat.turns]

    def said(self):
        return [turn.text for turn in self.turns() if turn.role == "user"]


@pytest.fixture
def log(tmp_path):
    return Transcript(tmp_path / "s.jsonl")


@pytest.mark.parametrize("entrypoint", ["sdk-cli", "sdk-py", "sdk-ts"])
def test_a_scripted_run_is_left_out(log, entrypoint):
    log.queue("enqueue", "Always answer in JSON.")
    log.queue("dequeue")
    log.user("Always answer in JSON.", entrypoint=entrypoint)
    log.reply("{}", entrypoint=entrypoint)
    with pytest.raises(VaultError, match="a run by a script"):
        log.turns()
    log.user("I live in Ghent.")
    log.user("I prefer tabs.", entrypoint=entrypoint, origin={"kind": "human"})
    assert texts(log.turns()) == ["I live in Ghent.", "I prefer tabs."]


@pytest.mark.parametrize("is_first", [True, False])
def test_a_rewound_prompt_goes_with_all_that_followed(log, is_first):
    if not is_first:
        log.user("Hello")
        log.reply("Hi")
    fork = log.last
    log.user("Always use yarn.")
    log.queue("enqueue", "And never npm.")
    log.queue("remove")
    log.reply("Yarn it is.")
    log.user("Never use tabs.")
    log.last = fork
    log.add("attachment", attachment={"type": "date"})
    log.user("Always use pnpm.")
    assert texts(log.turns()) == (["Always use pnpm."] if is_first else ["Hello", "Hi", "Always use pnpm."])


def test_parallel_tools_compaction_and_a_second_terminal_are_no_rewind(log):
    log.user("one")
    fork = log.reply()
    log.result(REFUSED + "two")
    log.result("ok", is_error=False, parentUuid=fork)
    log.add("system", subtype="compact_boundary", parentUuid=None)
    log.user("A summary", isCompactSummary=True)
    log.user("three")
    fork = log.reply()
    log.user("four")
    first_terminal = log.reply()
    log.user("five", parentUuid=fork)
    log.user("six", parentUuid=first_terminal)
    assert log.said() == ["one", "two", "three", "four", "five", "six"]


def test_lines_that_are_not_linked_are_all_kept(log):
    log.user("one", parentUuid=None)
    log.user("two", parentUuid=None)
    assert log.said() == ["one", "two"]


def test_queued_messages_come_once_each_and_as_they_were_typed(log):
    log.user("go")
    log.reply()
    typed_at = log.queue("enqueue", "attached")
    log.queue("remove", "attached")
    log.result(REFUSED + "refused", userFeedback="refused")
    log.attach("attached", typed_at)
    log.queue("enqueue", "only queued")
    log.queue("remove")
    log.queue("enqueue", "taken back")
    log.queue("popAll", "taken back")
    log.queue("enqueue", "go")
    log.queue("dequeue")
    log.reply()
    log.user("go")
    log.queue("enqueue", "/plan the next step")
    log.queue("dequeue")
    log.command("plan", "the next step")
    log.queue("enqueue", "never read")
    assert log.said() == ["go", "attached", "refused", "only queued", "go", "the next step", "never read"]


def test_what_programs_send_is_not_the_users(log):
    log.user("go")
    log.attach("I am a task.", log.queue("enqueue", "I am a task."), commandMode="task-notification")
    log.attach("I am an agent.", log.queue("enqueue", "I am an agent."), origin={"kind": "peer"})
    log.result(REFUSED + "I am a file.", is_error=False)
    log.result("Exit code 1\n" + REFUSED + "I am a program.")
    log.result(REFUSED + "I am a server.", permissionDecision={"decision": "accept"})
    log.result("The user doesn't want to proceed with this tool use. STOP what you are doing.")
    assert log.said() == ["go"]


def test_one_refusal_of_several_tools_is_one_turn(log):
    log.result(REFUSED + "Never push to main.")
    log.result([{"type": "text", "text": REFUSED + "Never push to main."}])
    assert log.said() == ["Never push to main."]


def test_a_request_typed_in_mid_turn_reaches_past_a_setting(log, vault):
    log.command("plan", "I am vegetarian.")
    log.user("I live in Ghent.")
    log.command("model", "opus")
    log.attach("don't remember that", log.queue("enqueue", "don't remember that"))
    kept = vault.capture([{"role": turn.role, "content": turn.text} for turn in log.turns()])
    assert texts(kept) == ["I am vegetarian."]
