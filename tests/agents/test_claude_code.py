"""The hooks, run as the commands that `connect` wrote, with the input that Claude Code documents."""

import json
import os
import subprocess

import pytest
from support import cli, git, texts, write

from vaultmem import Vault
from vaultmem.chats.projects import project_name

SCOPE = "me/ana-sombra"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


class ClaudeCode:
    def __init__(self, project):
        self.project, self.transcript, self.lines = project, project.parent / "transcript.jsonl", 0
        self.hooks = json.loads((project / ".claude/settings.local.json").read_text())["hooks"]

    def run(self, name, stdin, **variables):
        command, env = self.hooks[name][0]["hooks"][0]["command"], os.environ | variables
        return subprocess.run(
            command, shell=True, input=stdin, capture_output=True, cwd=self.project, env=env, check=True
        )

    def fire(self, name, session="one", **fields):
        event = {"session_id": session, "transcript_path": str(self.transcript), "cwd": str(self.project)}
        done = self.run(name, json.dumps(event | {"hook_event_name": name} | fields).encode())
        assert not done.stderr
        output = json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else {"hookEventName": name}
        assert output["hookEventName"] == name
        return output.get("additionalContext", "")

    def say(self, *contents, role="user"):
        with self.transcript.open("a") as file:
            for content in contents:
                self.lines += 1
                line = {"type": role, "uuid": str(self.lines), "sessionId": "one", "message": {"content": content}}
                print(json.dumps(line | {"timestamp": f"2026-08-02T09:{self.lines:02}:00Z"}), file=file)


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "Ana's $project"
    write(folder, {"json.py": "raise SystemExit(2)"})
    git(folder, "init")
    git(folder, "remote", "add", "origin", "git@example.org:ana/sombra.git")
    return folder


@pytest.fixture
def claude(vault, root, project, monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    monkeypatch.setenv("VAULTMEM_NOW", "2026-08-02T12:00Z")
    assert SCOPE in cli(root, "connect", "claude-code", "--project", project).stdout
    return ClaudeCode(project)


def test_the_briefing_and_prompts_give_memories_once(claude, root):
    vault = Vault(root)
    write(root, {"Bikes.md": "The folding bike is kept in the shed.\n"})
    vault.scoped(SCOPE).remember("Always run the linter first.", kind="procedural")
    vault.scoped("me/other").remember("My folding bike is a Tern.")
    vault.remember("My folding bike is stolen.", private=True)

    assert "linter" in (briefing := claude.fire("SessionStart", source="startup")) and "bike" not in briefing
    assert claude.fire("SessionStart", source="resume") == ""
    vault.scoped("me").remember("My folding bike is a Brompton.")
    assert claude.fire("UserPromptSubmit", prompt="Explain sensor drift") == ""
    assert claude.fire("UserPromptSubmit", prompt=" ") == ""
    given = claude.fire("UserPromptSubmit", prompt="What is my folding bike?")
    assert "Brompton" in given and not any(word in given for word in ("shed", "Tern", "stolen"))
    assert claude.fire("UserPromptSubmit", prompt="What is my folding bike?") == ""
    assert "Brompton" in claude.fire("UserPromptSubmit", "two", prompt="What is my folding bike? " * 9000)
    assert "linter" in claude.fire("SessionStart", source="compact")

    states = list((root / ".vaultmem/local/conversations").glob("[!.]*"))
    assert len(states) == 2 and not any("bike" in state.read_text() for state in states)
    os.utime(states[0], (0, 0))
    claude.fire("SessionStart", "three", source="startup")
    assert [state.exists() for state in states] == [False, True]


def test_the_thread_outlives_compaction(claude, root):
    claude.say("Rewrite the parser so that it streams.", "ok thanks", "I was diagnosed with asthma.")
    claude.say("Off the record: the launch slips to May.", f"Try the upload again with {TOKEN} as the key.")
    claude.fire("PreCompact", trigger="auto")
    claude.say("Now make the errors name their line.")
    claude.fire("PreCompact", trigger="manual")
    (thread,) = Vault(root).memories()
    assert (thread.kind, thread.layer, thread.scope) == ("working", "short", SCOPE)
    briefing = claude.fire("SessionStart", source="compact")
    assert "parser so that it streams" in briefing and "name their line" in briefing
    assert not any(word in briefing for word in ("asthma", "launch", TOKEN, "thanks"))

    claude.say("Don't remember anything I said in this conversation.")
    claude.fire("SessionEnd", reason="clear")
    assert Vault(root).memories() == []


def test_the_end_captures_into_the_project(claude, root):
    claude.say("I am vegetarian.", "In this repo, always use pnpm.")
    claude.say("I am a language model.", role="assistant")
    claude.fire("SessionEnd", reason="prompt_input_exit")
    found = {each.text: each.scope for each in Vault(root).memories()}
    assert found == {"I am vegetarian.": "me", "In this repo, always use pnpm.": SCOPE}
    assert {event.agent for event in Vault(root).history()} == {"claude-code"}


def test_recalled_text_and_junk_are_never_captured(claude, root):
    known = Vault(root, now="2026-07-01").scoped("me").remember("I live in Lisbon.")
    before = (root / known.path).read_bytes()
    claude.say("<system-reminder>I prefer tabs.</system-reminder>", "ok thanks", "My bike is a Brompton")
    claude.say([{"type": "tool_result", "content": "I work at Acme.\n" * 500}])
    for number in range(5):
        recalled = claude.fire("SessionStart", str(number), source="startup")
        assert "Lisbon" in recalled
        claude.say(recalled)
        claude.fire("SessionEnd", str(number), reason="other")
    assert sorted(texts(Vault(root).memories())) == ["I live in Lisbon.", "My bike is a Brompton."]
    assert (root / known.path).read_bytes() == before


def test_a_hook_runs_the_dream_that_is_due_unless_paused(claude, root):
    passing = Vault(root, now="2026-07-01").remember("Halfway through the report.", kind="working")
    Vault(root).pause()
    claude.say("I am vegetarian.")
    assert [claude.fire(name, prompt="report", source="startup") for name in claude.hooks] == [""] * 4
    assert texts(Vault(root).memories()) == [passing.text]
    Vault(root).resume()
    claude.fire("SessionStart", source="startup")
    assert not (root / passing.path).exists()


def test_hooks_exit_zero_whatever_happens(claude, root):
    for stdin in (b"", b"\xff{", b"[]", b'{"hook_event_name": "UserPromptSubmit", "session_id": 1, "prompt": 2}'):
        done = claude.run("UserPromptSubmit", stdin)
        assert not done.stdout and b"did nothing" in done.stderr
    event = b'{"hook_event_name": "UserPromptSubmit", "session_id": "../../x", "prompt": "bike"}'
    imports = claude.run("UserPromptSubmit", event, PYTHONPROFILEIMPORTTIME="1").stderr.decode().split()
    assert "numpy" in imports and not {"click", "mcp", "git"} & set(imports)
    assert not claude.run("UserPromptSubmit", event, PYTHONHOME=str(root)).stdout
    root.rename(root.with_name("moved"))
    assert b"is not a folder" in claude.run("UserPromptSubmit", event).stderr


@pytest.mark.parametrize(
    "url", ["https://ana:hunter2@example.org/Ana/Sombra.git/", "ssh://git@example.org:22/ana/sombra", "work:ana/sombra"]
)
def test_a_project_is_named_by_its_remote(project, url):
    git(project, "remote", "rename", "origin", "upstream")
    git(project, "remote", "set-url", "upstream", "https://example.org/other/fork")
    git(project, "remote", "add", "origin", url)
    assert project_name(project) == "ana-sombra"


def test_a_project_with_no_remote_is_named_by_its_path(project, tmp_path, home):
    git(project, "remote", "remove", "origin")
    git(project, "commit", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", tmp_path / "tree")
    assert project_name(project) == project_name(project / "src") == project_name(tmp_path / "tree")
    git(home, "init")
    assert project_name(home / "a/app") != project_name(home / "b/app")
    assert project_name(home / "a/app").startswith("app-")
