"""A vault that the first release made and used works after an upgrade in place. That release's own code makes it."""

import io
import json
import os
import subprocess
import tarfile

import pytest
from devices import everything, settle
from support import PROJECT, cli, cli_json, commit_all, contents, git, texts, write

from vaultmem import Vault

pytestmark = pytest.mark.usefixtures("no_model")
FORMAT_1 = "f5baafb"


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The variables under which every command and hook runs the released code."""
    archive = subprocess.run(["git", "archive", FORMAT_1, "vaultmem", "hooks"], cwd=PROJECT, capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout lacks the project's history")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return {"PYTHONPATH": str(folder)}


@pytest.fixture
def old(release, tmp_path):
    def run(root, *arguments, **options):
        return cli_json(root, *arguments, env=release, cwd=tmp_path, **options)

    return run


@pytest.fixture
def roots(old, release, tmp_path):
    """Two devices of the release, in step."""
    first, second = tmp_path / "first", tmp_path / "second"
    git(tmp_path, "init", "--bare", "remote.git")
    cli(None, "init", first, env=release, cwd=tmp_path)
    git(first, "remote", "add", "origin", tmp_path / "remote.git")
    old(first, "sync")
    cli(None, "init", second, "--from", tmp_path / "remote.git", env=release, cwd=tmp_path)
    return first, second


def export(folder, *said):
    chats = [
        {
            "uuid": str(at),
            "chat_messages": [{"uuid": "m", "sender": "human", "text": text, "created_at": f"2026-03-0{at}T10:00:00Z"}],
        }
        for at, text in enumerate(said, 1)
    ]
    write(folder, {"conversations.json": json.dumps(chats)})
    return folder / "conversations.json"


def test_hooks_driver_agent_forgetting_and_erasure_go_on_working(old, release, roots, tmp_path, home):
    first, second = roots
    chats = export(tmp_path, "My bike is a Brompton.", "I am a quillwort farmer.")
    old(first, "import", chats)
    ids = {memory["text"]: memory["id"] for memory in old(first, "list")}
    old(first, "forget", ids["My bike is a Brompton."], "--yes")
    old(first, "erase", ids["I am a quillwort farmer."], "--yes")
    kayak = old(first, "--scope", "me", "remember", "The kayak is yellow")["id"]
    write(first, {"Plan.md": "Go\n"})
    cli(first, "connect", "claude-code", env=release, cwd=tmp_path)
    old(first, "sync", "--yes"), old(second, "sync")
    before = contents(first)

    a, b = Vault(first), Vault(second)
    assert texts(a.memories()) == ["The kayak is yellow"] and not a.recall("Brompton")
    assert not any(check.problems for check in a.doctor())
    assert contents(first) == before
    assert not a.import_chats(chats).changes and b"quillwort" not in everything(first)

    (hook,) = json.loads((home / ".claude/settings.json").read_text())["hooks"]["SessionStart"][0]["hooks"]
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(tmp_path)})
    assert "kayak" in subprocess.run(hook["command"], shell=True, input=event, capture_output=True, text=True).stdout

    write(first, {"Key.md": "ghp_" + "a1B2c3D4e5" * 4}), git(first, "add", "Key.md")
    assert "GitHub token" in subprocess.run(["git", "commit", "-mx"], cwd=first, capture_output=True, text=True).stderr
    git(first, "rm", "-f", "Key.md")
    write(first, {"Typed.md": "---\nlayer: long\n---\nTea, no sugar\n"})
    git(first, "add", "Typed.md"), git(first, "commit", "-m", "Mine")
    assert git(first, "log", "-1", "--format=%s") == "Mine" and "id:" in (first / "Typed.md").read_text()

    a.update(kayak, tags=["boat"]), a.sync(), b.update(kayak, tags=["gear"])
    git(second, "pull", "--no-rebase", "--no-edit")
    assert sorted(b.get(kayak).tags) == ["boat", "gear"]
    settle([b, a])
    assert contents(first) == contents(second)


@pytest.mark.parametrize("is_sent", [True, False], ids=["sent by the release", "sent after the upgrade"])
def test_a_device_that_has_not_caught_up_follows_the_releases_erasures(old, roots, is_sent):
    first, second = roots
    memory = old(first, "remember", "The boat is called Marrowfat")["id"]
    old(first, "remember", "Zarnoq is our client")
    files = {
        "Zarnoq/Zarnoq.md": "Call Zarnoq\nSoon\n",
        "a.bin": b"\0 Zarnoq",
        "Diary.md": "---\nscope: alice\n---\nQuillwort\n",
    }
    write(first, files), commit_all(first, "About Zarnoq")
    old(first, "sync"), old(second, "sync")
    (
        write(second, {"Zarnoq/Zarnoq.md": "Call Zarnoq\nSoon\nOr write\n", "Mine.md": "Tar the roof\n"}),
        commit_all(second),
    )
    old(second, "confirm", memory)
    for target in ([memory], ["--text", "Zarnoq"], ["--scope", "alice"]):
        old(first, "erase", *target, "--yes")
    if is_sent:
        old(first, "sync", "--yes")

    settle([Vault(first), Vault(second)])
    for root in roots:
        assert not [word for word in (b"zarnoq", b"marrowfat", b"quillwort") if word in everything(root)]
        assert (root / "XXXXXX/XXXXXX.md").read_text() == "Call XXXXXX\nSoon\nOr write\n"
        assert os.path.exists(root / "Mine.md") and not Vault(root).review()
