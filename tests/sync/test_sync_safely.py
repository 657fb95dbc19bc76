"""A sync loses nothing, and sends nothing that should stay here."""

import random
import shutil
import subprocess

import pytest
from devices import connect, settle
from support import cli, commit_all, contents, git, texts, write

from vaultmem import Vault, VaultError


@pytest.fixture
def pair(tmp_path):
    return connect(tmp_path, 2)


def at(vault, hour):
    return Vault(vault.path, f"2026-03-01T{hour}:00Z")


@pytest.mark.parametrize("first_to_sync", [0, 1])
@pytest.mark.parametrize(("said", "stands"), [(11, False), (13, True)])
def test_between_a_forgetting_and_a_saying_the_later_stands(tmp_path, first_to_sync, said, stands):
    a, b = pair = connect(tmp_path, 2, now="2026-03-01T10:00Z")
    id = a.remember("The kayak is yellow").id
    settle(pair)
    chat = [{"role": "user", "content": "My bike is a Brompton.", "time": "2026-03-01T10:00Z"}]
    at(a, 12).forget(id), at(a, 12).forget(a.capture(chat)[0].id)
    at(b, said).remember("The kayak is yellow"), at(b, said).capture([chat[0] | {"time": f"2026-03-01T{said}:00Z"}])
    settle([at(pair[first_to_sync], 14), at(pair[1 - first_to_sync], 14)])
    assert sorted(texts(at(a, 14).memories())) == (["My bike is a Brompton.", "The kayak is yellow"] if stands else [])


def test_words_said_again_within_the_second_stand(tmp_path):
    a, b = pair = connect(tmp_path, 2, now="2026-03-01T10:00Z")
    id = a.remember("The kayak is yellow").id
    settle(pair)
    a.forget(id), a.sync(), b.remember("The kayak is yellow"), settle(pair)
    assert texts(a.memories()) == ["The kayak is yellow"]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_mass_deletion_is_asked_about(pair, is_committed):
    a, b = pair
    write(a.path, {f"Drive/{number}.md": f"Note {number}\n" for number in range(30)})
    write(a.path, {f"Here/Own {number}.md": f"Own {number}\n" for number in range(60)})
    settle(pair)
    shutil.rmtree(a.path / "Drive")
    if is_committed:
        commit_all(a.path)
    with pytest.raises(VaultError, match="29 other files are gone"):
        a.sync()
    assert "give --yes" in cli(a.path, "sync", code=1).stderr
    b.sync()
    assert (b.path / "Drive/0.md").exists()
    cli(a.path, "sync", "--yes"), b.sync()
    assert not (b.path / "Drive").exists()


def test_a_moved_folder_is_no_deletion_and_lost_settings_are(pair):
    a, b = pair
    write(a.path, {f"Old/{number}.md": f"Note {number}\n" for number in range(30)}), settle(pair)
    (a.path / "Old").rename(a.path / "New"), settle(pair)
    assert (b.path / "New/0.md").exists()
    (a.path / ".vaultmem/config.toml").unlink()
    with pytest.raises(VaultError, match=r"config\.toml"):
        a.sync()


def test_no_dot_file_is_added_unasked_but_obsidians_and_ours(pair):
    a, b = pair
    stray = [".env", "app/.env.local", ".ssh/id_rsa", ".obsidian/plugins/p/.env", ".DS_Store"]
    wanted = [".obsidian/app.json", ".obsidian-phone/app.json", "app/.gitignore", ".editorconfig"]
    write(a.path, dict.fromkeys(stray + wanted, "{}\n")), git(a.path, "add", ".editorconfig")
    assert "Not synced: .env, .obsidian/plugins/p/.env, .ssh, app/.env.local." in a.sync().notices[-1]
    b.sync()
    assert sorted(set(stray + wanted) & set(contents(b.path))) == sorted(wanted)


@pytest.mark.parametrize(
    "command", [("pull", "--rebase"), ("revert", "--no-edit", "HEAD^"), ("cherry-pick", "origin/main")]
)
def test_a_clash_outside_a_merge_stops_git_as_usual(pair, command):
    a, b = pair
    write(a.path, {"Plan.md": "Meet at 5\n"}), settle(pair)
    write(a.path, {"Plan.md": "Meet at 6\n"}), a.sync(), git(b.path, "fetch")
    for hour in "78":
        write(b.path, {"Plan.md": f"Meet at {hour}\n"}), commit_all(b.path)
    assert subprocess.run(["git", *command], cwd=b.path, capture_output=True).returncode
    assert "<<<<<<<" in (b.path / "Plan.md").read_text()


def test_a_clash_of_a_plain_merge_is_not_pushed_without_its_question(pair):
    a, b = pair
    write(a.path, {"Plan.md": "Meet at 5\n"}), settle(pair)
    write(a.path, {"Plan.md": "Meet at 6\n"}), a.sync(), write(b.path, {"Plan.md": "Meet at 7\n"}), commit_all(b.path)
    git(b.path, "pull", "--no-rebase", "--no-edit")
    assert "vaultmem sync" in subprocess.run(["git", "push"], cwd=b.path, capture_output=True, text=True).stderr
    settle([b, a])
    assert [each.kind for each in a.review()] == ["clash"]


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="Git LFS is not installed")
def test_files_in_git_lfs_arrive_and_can_be_erased(tmp_path):
    git(tmp_path, "lfs", "install", "--skip-repo")
    a, b = pair = connect(tmp_path, 2)
    for vault in pair:
        git(vault.path, "remote", "set-url", "origin", f"file://{tmp_path}/remote.git")
    git(a.path, "config", "vaultmem.largestFile", "60k")
    film = random.Random(0).randbytes(100_000)
    write(a.path, {".gitattributes": "*.mov filter=lfs diff=lfs merge=lfs -text\n", "Trip.mov": film})
    settle(pair)
    assert (b.path / "Trip.mov").read_bytes() == film
    assert int(git(b.path, "cat-file", "-s", "HEAD:Trip.mov")) < 200
    a.erase(path="Trip.mov"), settle(pair)
    for vault in pair:
        assert not [file for file in vault.path.rglob("*") if file.is_file() and file.read_bytes() == film]


def test_a_file_over_the_limit_is_named_before_it_is_committed(pair):
    a, b = pair
    write(a.path, {"Plan.md": "Go\n"})
    with open(a.path / "Huge.md", "wb") as file:
        file.truncate(3 * 10**9)
    assert "Huge.md is too large" in cli(a.path, "sync", code=1).stderr
    b.sync()
    assert (b.path / "Plan.md").exists() and "Huge.md" not in git(a.path, "log", "--name-only")


def test_a_lower_limit_of_the_host_is_learnt_and_the_rest_is_synced(pair, tmp_path):
    a, b = pair
    git(tmp_path / "remote.git", "config", "receive.maxInputSize", "100k")
    write(a.path, {"Plan.md": "Go\n", "Film.mov": (film := random.Random(0).randbytes(300_000))})
    for _ in range(2):
        with pytest.raises(VaultError, match=r"Film\.mov is too large"):
            a.sync()
    assert (a.path / "Film.mov").read_bytes() == film
    write(a.path, {".gitignore": (a.path / ".gitignore").read_text() + "*.mov\n"})
    settle(pair)
    assert (b.path / "Plan.md").exists() and not git(a.path, "status", "--porcelain")


def test_other_writers_do_not_wait_for_a_question(pair):
    a, b = pair
    id = a.remember("The shed is called zarnoq").id
    a.sync(), a.erase(id)
    a.sync(ask=lambda _: cli(a.path, "remember", "The kayak is yellow"))
    settle(pair)
    assert texts(b.memories()) == ["The kayak is yellow"]
