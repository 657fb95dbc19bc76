import http.server
import shutil
import socket
import subprocess
import threading
import time

import pytest
from devices import connect, settle
from support import cli, commit_all, contents, git, texts, write

from vaultmem import Vault, VaultError
from vaultmem.git import checkout, remote

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
CHAT = [{"role": "user", "content": "My bike is a Brompton."}]


@pytest.fixture
def pair(tmp_path):
    return connect(tmp_path, 2)


def diverge(pair, base, first, second):
    a, b = pair
    write(a.path, base)
    settle(pair)
    write(a.path, first)
    write(b.path, second)
    settle(pair)
    assert contents(a.path) == contents(b.path)


def test_the_same_line_changed_twice_keeps_both_and_asks(pair):
    a, b = pair
    a.remember("The kayak is yellow"), b.remember("Noor speaks Farsi")
    note = "\ufeff---\r\ntags: [trip] # mine\r\n---\r\nPlan\r\n\r\nMeet at {}\r\nBring rope\r\n"
    diverge(pair, *({"Plan.md": note.format(hour)} for hour in "567"))
    assert len(a.memories()) == 2
    assert contents(a.path)["Plan.md"] == note.format("6\r\nMeet at 7").encode()
    assert not [path for path in git(a.path, "ls-files").split() if "/cache/" in path or "/local/" in path]
    assert not a.for_agent("x").review()
    (clash,) = a.review()
    a.resolve(clash.id, "last")
    settle(pair)
    assert contents(b.path)["Plan.md"] == note.format(7).encode()
    assert not b.review()


def test_properties_join_and_two_wordings_become_a_conflict(pair):
    a, b = pair
    id = a.remember("The boat is red", tags=["old", "kept"]).id
    settle(pair)
    a.update(id, "The boat is green", tags=["kept", "a"], private=True, kind="episodic")
    b.update(id, "The boat is blue", tags=["old", "kept", "b"], kind="procedural")
    settle(pair)
    assert sorted(texts(a.memories())) == ["The boat is blue", "The boat is green"]
    assert all(set(each.tags) == {"kept", "a", "b"} and each.private for each in a.memories())
    assert [each.kind for each in a.review()] == ["clash", "conflict"]
    a.resolve(a.review(kind="conflict")[0].id, "newer")
    assert len(a.recall("boat")) == 1


def test_an_edit_outlives_a_forget_or_a_deletion_and_is_asked_about(tmp_path):
    a, b = pair = connect(tmp_path, 2, now="2026-03-01T10:00Z")  # an edit that is known to be later stands unasked
    id = a.remember("The boat is red").id
    write(a.path, {"Plan.md": "Old\n", "Own.md": "---\nlayer: long\nid: own\n---\nOars are in the shed\n"})
    settle(pair)
    a.forget(id), a.forget("own"), (a.path / "Plan.md").unlink()
    b.update(id, "The boat is blue"), b.update("own", "Oars are in the loft"), write(b.path, {"Plan.md": "New\n"})
    settle(pair)
    assert sorted(texts(a.memories())) == ["Oars are in the loft", "The boat is blue"]
    assert [each.choices for each in a.review()] == [["keep", "forget"]] * 3
    a.resolve([each.id for each in a.review()], "forget")
    settle(pair)
    assert not (b.memories() or b.review() or (b.path / "Plan.md").exists())


def test_a_forgotten_fact_does_not_return_from_a_clone_that_has_it(pair):
    a, b = pair
    id = a.remember("The kayak is yellow").id
    settle(pair)
    b.confirm(id), b.capture(CHAT)
    a.forget(id), a.forget(a.capture(CHAT)[0].id)
    settle(pair)
    assert not (a.recall("kayak Brompton") or b.recall("kayak Brompton") or a.review())


def test_two_devices_that_dream_the_same_do_not_clash(tmp_path):
    a, b = connect(tmp_path, 2, now="2026-03-01T10:00Z")
    a.remember("I am going to Singapore in April 2026"), a.remember("Parked on level 3", layer="medium")
    settle([a, b])
    write(a.path, {"Typed.md": "---\nlayer: long\n---\nTea, no sugar\n"})
    commit_all(a.path), git(a.path, "push"), git(b.path, "pull")
    later = [Vault(a.path, "2026-06-01T10:00Z"), Vault(b.path, "2026-06-03T10:00+09:00")]
    assert all({"revise", "archive", "adopt"} <= {each.action for each in vault.dream().changes} for vault in later)
    settle(later)
    assert len(later[0].memories()) == 3
    assert not later[0].review()


def test_an_edit_follows_a_move_and_two_pictures_both_stay(pair):
    a, b = pair
    diverge(pair, {"Plan.md": "Old\n", "a.png": b"\0"}, {"a.png": b"\0one"}, {"a.png": b"\0two"})
    (a.path / "Plan.md").rename(a.path / "Trip.md")
    write(b.path, {"Plan.md": "New\n"})
    settle(pair)
    assert contents(a.path)["Trip.md"] == b"New\n"
    assert {b"\0one", b"\0two"} <= set(contents(a.path).values())
    a.resolve(a.review()[0].id, "last")
    assert [file.read_bytes() for file in a.path.glob("*.png")] == [b"\0two"]


@pytest.mark.parametrize("is_installed", [True, False])
def test_plain_git_merges_with_the_driver_and_is_safe_without_it(pair, is_installed):
    a, b = pair
    id = a.remember("The boat is red").id
    settle(pair)
    a.update(id, "The boat is green"), a.sync(), b.update(id, "The boat is blue")
    if not is_installed:
        git(b.path, "config", "merge.vaultmem.driver", "/gone" + git(b.path, "config", "merge.vaultmem.driver"))
    git(b.path, "pull", "--no-rebase", "--no-edit", check=is_installed)
    (text,) = [file.read_text() for file in (b.path / "memory").glob("*.md")]
    assert "green" in text and "blue" in text
    assert ("<<<<<<<" in text) != is_installed
    if is_installed:
        b.resolve(b.review()[0].id, "first")
        assert len(b.get(id).text.splitlines()) == 1


def test_losing_the_race_means_merging_again(pair, monkeypatch):
    a, b = pair
    a.remember("The kayak is yellow"), b.remember("Noor speaks Farsi")
    push = remote.Remote.push

    def late(self, *arguments, **options):
        git(b.path, "push", check=False)
        push(self, *arguments, **options)

    monkeypatch.setattr(remote.Remote, "push", late)
    a.sync()
    assert len(a.memories()) == 2
    assert git(a.path, "rev-parse", "HEAD") == git(a.path.parent / "remote.git", "rev-parse", "main")


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ("git config user.useConfigOnly true; rm ~/.gitconfig", "user.email"),
        ("git config commit.gpgSign true; git config gpg.program false", "sign"),
        ("touch -t 202001010000 .git/index.lock", "index.lock"),
        ("git checkout -q --detach", "detached"),
        ("mkdir .git/rebase-merge", "rebase"),
    ],
)
def test_a_repository_that_cannot_commit_keeps_the_memory_and_says_why(tmp_path, trouble, cause):
    (a,) = connect(tmp_path, 1)
    subprocess.run(trouble, shell=True, cwd=a.path, check=True)
    head = git(a.path, "rev-parse", "HEAD")
    a.remember("The kayak is yellow")
    with pytest.raises(VaultError, match=cause):
        a.sync()
    assert a.recall("kayak")
    assert git(a.path, "rev-parse", "HEAD") == head
    assert (a.path / ".git/index.lock").exists() == (cause == "index.lock")


def test_no_secret_is_pushed_even_from_an_old_commit(tmp_path):
    (a,) = connect(tmp_path, 1)
    write(a.path, {"Keys.md": f"Hi\n{TOKEN}\n"})
    with pytest.raises(VaultError, match=r"Keys\.md:2 holds a GitHub token\."):
        a.sync()
    commit_all(a.path), write(a.path, {"Keys.md": "Hi\n"})
    with pytest.raises(VaultError, match="Not pushed"):
        a.sync()
    a.erase(text=TOKEN), a.sync()
    assert TOKEN not in git(tmp_path / "remote.git", "log", "-p")


def test_a_note_left_in_icloud_is_neither_deleted_nor_written(pair):
    a, b = pair
    diverge(pair, {"Trip.md": "Old\n"}, {}, {})
    (a.path / "Trip.md").rename(a.path / ".Trip.md.icloud")
    a.sync()
    assert [path for path in git(a.path, "ls-files").split() if "Trip" in path] == ["Trip.md"]
    write(b.path, {"Trip.md": "New\n"}), b.sync()
    with pytest.raises(VaultError, match="iCloud"):
        a.sync()
    assert not (a.path / "Trip.md").exists()


def test_a_full_disk_in_the_middle_changes_nothing(pair, monkeypatch):
    a, b = pair
    diverge(pair, {"1.md": "old", "2.md": "old"}, {}, {})
    write(a.path, {"1.md": "new", "2.md": "new"}), a.sync()
    before, replace = contents(b.path), checkout.Path.replace

    def full(self, target):
        if target.name == "2.md":
            raise OSError(28, "No space left on device")
        return replace(self, target)

    with monkeypatch.context() as patch, pytest.raises(VaultError, match="No space"):
        patch.setattr(checkout.Path, "replace", full)
        b.sync()
    assert contents(b.path) == before
    b.sync()
    assert contents(b.path) == contents(a.path)


def test_a_remote_cannot_write_our_own_files_or_through_a_link(pair, tmp_path):
    a, b = pair
    (outside := tmp_path / "outside").mkdir()
    (b.path / "docs").symlink_to(outside)
    write(a.path, {"docs/x.md": "x"}), a.sync()
    with pytest.raises(VaultError, match="symbolic link"):
        b.sync()
    assert not list(outside.iterdir())
    write(a.path, {".vaultmem/local/paused": ""})
    git(a.path, "add", "-f", ".vaultmem/local/paused"), commit_all(a.path), git(a.path, "push")
    with pytest.raises(VaultError, match="no vault may"):
        b.sync()


@pytest.mark.parametrize("url", ["--upload-pack=touch ran", "ext::touch ran", "missing.git", ""])
def test_a_bad_address_makes_and_runs_nothing(tmp_path, url):
    done = cli(None, "init", "vault", f"--from={url}", cwd=tmp_path, code=1)
    assert len(done.stderr.splitlines()) == 1
    assert not list(tmp_path.iterdir())


def test_inside_a_larger_repository_both_refuse(tmp_path):
    git(tmp_path, "init")
    vault = Vault.init(tmp_path / "notes")
    for call in (vault.sync, lambda: vault.erase(text="anything")):
        with pytest.raises(VaultError, match="inside the repository"):
            call()


def test_init_finishes_a_plain_clone_whatever_the_branch_is_called(tmp_path):
    (a,) = connect(tmp_path, 1)
    a.remember("The kayak is yellow"), a.sync()
    git(tmp_path / "remote.git", "symbolic-ref", "HEAD", "refs/heads/master")
    git(tmp_path, "clone", "remote.git", "clone")
    clone = Vault.init(tmp_path / "clone")
    clone.remember("Noor speaks Farsi")
    settle([clone, a])
    assert len(a.memories()) == 2


def test_a_silent_server_then_a_real_one_then_none(tmp_path, monkeypatch):
    (a,) = connect(tmp_path, 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        git(a.path, "remote", "set-url", "origin", f"git://127.0.0.1:{(port := silent.getsockname()[1])}/remote.git")
        with monkeypatch.context() as patch, pytest.raises(VaultError, match="no answer"):
            patch.setattr(remote, "SILENT_SECONDS", 0.3)
            a.sync()
    daemon = shutil.which("git-daemon", path=git(tmp_path, "--exec-path"))
    options = ["--listen=127.0.0.1", f"--port={port}", "--reuseaddr", "--export-all", "--enable=receive-pack"]
    with subprocess.Popen([daemon, *options, f"--base-path={tmp_path}"]) as server:
        try:
            for _ in range(100):
                if git(a.path, "ls-remote", check=False):
                    break
                time.sleep(0.05)
            a.remember("The kayak is yellow")
            assert "Sent" in cli(a.path, "sync").stdout
            cli(None, "init", tmp_path / "b", "--from", git(a.path, "remote", "get-url", "origin"))
            assert Vault(tmp_path / "b").recall("kayak")
        finally:
            server.terminate()
    git(a.path, "remote", "set-url", "origin", tmp_path / "unplugged")
    (line,) = cli(a.path, "sync", code=1).stderr.splitlines()
    assert "nothing is lost" in line


class Refusing(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="notes"')
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def refusing_server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("SSH_ASKPASS", raising=False)
    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("login", ["", "tess@", "tess:zarnoq7731@", "zarnoq7731@"])
def test_refused_credentials_give_one_line_and_no_prompt(tmp_path, refusing_server, login):
    (a,) = connect(tmp_path, 1)
    url = f"http://{login}{refusing_server}/notes.git"
    git(a.path, "remote", "set-url", "origin", url)
    a.remember("The kayak is yellow")
    for done in (cli(a.path, "sync", code=1), cli(None, "init", tmp_path / "b", "--from", url, code=1)):
        (line,) = done.stderr.splitlines()  # a wait would end in "no answer"
        assert "refused you" in line and "nothing is lost" in line
        assert "zarnoq7731" not in line + done.stdout
    assert a.recall("kayak")
    assert not (tmp_path / "b").exists()


@pytest.mark.parametrize("folder", ["..", ".git", ".GIT"])
def test_a_remote_cannot_name_a_path_outside_the_notes(pair, folder):
    a, b = pair
    raw = a.store.git
    inner = raw.store(b"100644 planted\0" + bytes.fromhex(raw.store(b"x")), "tree")
    listing = f"{raw.text('ls-tree', 'HEAD')}\n040000 tree {inner}\t{folder}\n"
    commit = raw.text("commit-tree", "-pHEAD", "-m.", raw.text("mktree", stdin=listing.encode()))
    raw.run("push", "origin", f"{commit}:main")
    with pytest.raises(VaultError, match="no vault may"):
        b.sync()
    assert not list(b.path.parent.rglob("planted"))


def test_a_second_device_keeps_the_notes_that_it_had(tmp_path):
    (a,) = connect(tmp_path, 1)
    write(a.path, {"Plan.md": "Same\nOne\n"}), a.sync()
    write(tmp_path / "b", {"Plan.md": "Same\nTwo\n", "Own.md": "Mine\n", ".obsidian/plugins/p/data.json": "{}"})
    settle([Vault.init(tmp_path / "b", from_url=str(tmp_path / "remote.git")), a])
    assert contents(a.path)["Plan.md"] == b"Same\nOne\nTwo\n"
    assert (a.path / "Own.md").exists() and not (a.path / ".obsidian").exists()


def test_a_history_that_was_replaced_by_hand_is_not_merged_back(pair):
    a, b = pair
    diverge(pair, {"Regret.md": "Oops\n"}, {}, {})
    git(a.path, "reset", "--hard", "HEAD^"), git(a.path, "push", "--force")
    b.remember("The kayak is yellow")
    for _ in range(2):
        with pytest.raises(VaultError, match="was replaced"):
            b.sync()
    git(b.path, "pull", "--rebase")
    settle(pair)
    assert a.memories() and not (a.path / "Regret.md").exists()


def test_a_short_memory_typed_by_hand_is_never_committed(pair):
    a, b = pair
    short = "---\nlayer: Short\n---\nParked at quillwort\n"
    write(a.path, {"memory/hand.md": short, "Today.md": short, "Plan.md": "A short plan\n"})
    settle(pair)
    assert "quillwort" not in git(a.path, "log", "-p", "--all")
    assert len(a.memories()) == 2 and (b.path / "Plan.md").exists()
