"""Other devices follow an erasure. What they inherited goes, and what anyone wrote stays."""

import pytest
from devices import connect, everything, settle
from support import cli, commit_all, contents, git, paths, texts, write

from vaultmem import Vault

pytestmark = pytest.mark.usefixtures("no_model")


@pytest.fixture
def pair(tmp_path):
    return connect(tmp_path, 2)


def test_words_that_are_written_after_an_erasure_are_never_touched(pair):
    a, b = pair
    write(a.path, {"Old.md": "Acme is a client.\n"}), settle(pair)
    a.erase(text="Acme"), a.sync()
    write(a.path, {"New.md": "Acme is a client.\n", "Old.md": "XXXX is a client.\nAcme is back.\n"}), a.sync()
    write(b.path, {"Mine.md": "Acme is a client.\n"})
    settle([b, a])
    for vault in pair:
        files = contents(vault.path)
        assert files["New.md"] == files["Mine.md"] == b"Acme is a client.\n"
        assert files["Old.md"] == b"XXXX is a client.\nAcme is back.\n"
        assert "+Acme is a client" not in git(vault.path, "log", "-p", "--", "Old.md")


@pytest.mark.parametrize("is_pushed", [True, False])
def test_only_her_memory_goes_on_three_devices(tmp_path, is_pushed):
    a, b, _ = devices = connect(tmp_path, 3)
    write(b.path, {"Bob.md": "---\nscope: bob\n---\nI live in Porto.\n"}), b.scoped("bob").remember("I live in Porto.")
    settle(devices)
    hers = a.scoped("alice").remember("I live in Porto.")
    if is_pushed:
        a.sync(), b.sync()
    a.erase(hers.id)
    settle(devices)
    for vault in devices:
        assert [(each.scope, each.text) for each in vault.memories()] == [("bob", "I live in Porto.")]
        assert (vault.path / "Bob.md").read_text().endswith("I live in Porto.\n")
        assert b"alice" not in everything(vault.path)


def test_two_erasures_at_once_both_hold(tmp_path):
    a, b, _ = devices = connect(tmp_path, 3)
    write(a.path, {"Plan.md": "Call zarnoq about quillwort\n"})
    memory = a.remember("Marrowfat is the boat")
    settle(devices)
    a.erase(text="zarnoq"), b.erase(text="quillwort"), b.erase(memory.id)
    settle(devices)
    for vault in devices:
        assert (vault.path / "Plan.md").read_text() == "Call XXXXXX about XXXXXXXXX\n"
        assert not [word for word in (b"zarnoq", b"quillwort", b"marrowfat") if word in everything(vault.path)]


def test_two_commits_of_one_second_are_not_taken_for_copies(pair, monkeypatch):
    a, b = pair
    write(a.path, {"Plan.md": "Call zarnoq at 5\n"}), settle(pair)
    for name in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{name}_DATE", "2026-03-01T10:00:00Z")
    write(a.path, {"Plan.md": "Call zarnoq at 6\n"}), commit_all(a.path)
    write(b.path, {"Plan.md": "Call zarnoq at 7\n"}), commit_all(b.path)
    a.erase(text="zarnoq")
    settle(pair)
    assert (b.path / "Plan.md").read_text() == "Call XXXXXX at 6\nCall XXXXXX at 7\n"


def test_lines_that_were_added_to_an_erased_note_are_kept_in_private(pair):
    a, b = pair
    write(a.path, {"Diary.md": "I spoke of zarnoq today\n"}), settle(pair)
    write(b.path, {"Diary.md": "I spoke of zarnoq today\nBuy quillwort\n"})
    a.erase(path="Diary.md"), a.sync()
    assert "are kept in" in " ".join(b.sync().notices)
    settle(pair)
    for vault in pair:
        assert b"zarnoq" not in everything(vault.path) and b"diary" not in everything(vault.path)
        assert texts(vault.recall("quillwort")) == ["Buy quillwort"] and not vault.for_agent("x").recall("quillwort")


def test_a_wording_that_a_merge_set_aside_goes_with_its_memory(pair):
    a, b = pair
    id = a.remember("The boat is red").id
    settle(pair)
    b.update(id, "The boat is quillwort"), a.update(id, "The boat is zarnoq"), a.sync(), b.sync()
    a.erase(id)
    settle(pair)
    assert b"zarnoq" not in everything(a.path) + everything(b.path)
    assert b"quillwort" in b" ".join(contents(a.path).values())


def test_a_moved_note_a_branch_and_a_stash_are_carried_over(pair):
    a, b = pair
    text = "One\nTwo\nCall zarnoq\nThree\n"
    write(a.path, {"Plan.md": text}), settle(pair)
    git(b.path, "branch", "side"), write(b.path, {"Plan.md": f"{text}Stashed\n"}), git(b.path, "stash")
    (b.path / "Plan.md").unlink(), write(b.path, {"Trips/Plan 2.md": f"{text}Four\n"})
    a.erase(text="zarnoq")
    settle(pair)
    assert b"zarnoq" not in everything(b.path)
    assert (a.path / "Trips/Plan 2.md").read_text() == "One\nTwo\nCall XXXXXX\nThree\nFour\n"
    assert git(b.path, "show", "stash:Plan.md").endswith("XXXXXX\nThree\nStashed")


def test_a_device_that_never_had_the_words_keeps_its_reflogs(pair):
    a, b = pair
    a.erase(a.remember("The shed is called zarnoq").id), a.sync()
    before = git(b.path, "log", "-g", "--format=%H")
    b.sync()
    assert git(b.path, "log", "-g", "--format=%H").endswith(before)


@pytest.mark.parametrize("pull", ["--no-rebase", "--rebase"])
@pytest.mark.parametrize("what", ["id", "text", "path"])
def test_what_an_old_clone_pushes_back_stays_hidden_and_the_user_is_told(tmp_path, what, pull):
    (a,) = connect(tmp_path, 1)
    if what == "id":
        target = a.remember("The shed is called zarnoq").id
    else:
        write(a.path, {"Shed.md": "The shed is called zarnoq\n"})
        target = {"text": "zarnoq", "path": "Shed.md"}[what]
    a.sync(), git(tmp_path, "clone", "remote.git", "old")
    a.erase(**{what: target}), a.sync()
    write(tmp_path / "old", {"Other.md": "Tar the roof\n"}), commit_all(tmp_path / "old")
    git(tmp_path / "old", "push", "--force")
    git(a.path, "pull", pull, "--no-edit")
    for vault in (a, Vault(a.path)):
        assert "zarnoq" not in str(vault.recall("shed zarnoq")) + str(vault.memories()) + vault.context("shed").text
    assert "erased" in cli(a.path, "doctor", code=1).stdout
    git(a.path, "push", check=False)
    assert "erase" not in git(tmp_path / "remote.git", "log", "--format=%s")
    a.sync()
    assert b"zarnoq" not in everything(a.path) and "zarnoq" not in git(tmp_path / "remote.git", "log", "-p", "-m")
    assert paths(a.recall("roof")) == ["Other.md"]
    assert not any(check.problems for check in a.doctor())


def amend(root):
    git(root, "commit", "--amend", "-m", "A better message")


def reset(root):
    git(root, "reset", "HEAD^")


def delete_and_restore(root):
    git(root, "rm", "Plan.md"), commit_all(root), git(root, "revert", "--no-edit", "HEAD")


def move_and_add(root):
    git(root, "mv", "Plan.md", "Trip.md")
    write(root, {"Trip.md": (root / "Trip.md").read_text() + "Many more lines than the note had before.\n" * 5})


@pytest.mark.parametrize("what", [{"text": "zarnoq"}, {"path": "Plan.md"}], ids=["text", "path"])
@pytest.mark.parametrize("meanwhile", [amend, reset, delete_and_restore, move_and_add])
def test_words_are_inherited_however_git_passed_them_on(pair, meanwhile, what):
    a, b = pair
    write(a.path, {"Plan.md": "One\nCall zarnoq\n", "Other.md": "Tar the roof\n"}), settle(pair)
    meanwhile(b.path)
    a.erase(**what), a.sync(), settle([b, a])
    assert b"zarnoq" not in everything(a.path) + everything(b.path)
    assert (a.path / "Other.md").exists() and not a.review()
    assert (b"Many more" in b"".join(contents(a.path).values())) == (meanwhile is move_and_add)


def test_a_line_that_moved_to_another_note_is_inherited(pair):
    a, b = pair
    write(a.path, {"Plan.md": "One\nCall zarnoq\n", "Done.md": "Tar the roof\n"}), settle(pair)
    write(b.path, {"Plan.md": "One\n", "Done.md": "Tar the roof\nCall zarnoq\n"})
    a.erase(text="zarnoq"), settle(pair)
    assert (a.path / "Done.md").read_text() == "Tar the roof\nCall XXXXXX\n"


@pytest.mark.parametrize("command", [("revert", "--no-edit", "HEAD"), ("reset", "--hard", "HEAD^")])
def test_the_record_of_an_erasure_outlives_its_commit(pair, command):
    a, b = pair
    write(a.path, {"Plan.md": "Call zarnoq\n"}), settle(pair)
    a.erase(text="zarnoq"), git(a.path, *command)
    settle(pair)
    assert b"zarnoq" not in everything(b.path)
