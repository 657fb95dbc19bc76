"""Git stays the user's: our steps wait beside their work, are committed alone, and are undone alone."""

import json
import os
import random
import shlex
import shutil
import subprocess
import sys

import pytest
from support import cli, commit_all, contents, git, texts, write

from vaultmem import Vault, VaultError
from vaultmem.git.carrying import carry
from vaultmem.git.user_commit import all_commands, is_git_commit

pytestmark = pytest.mark.usefixtures("no_model")

TEA = "---\nlayer: long\n---\nI like green tea.\n"
ENDED = "---\nid: e1\nlayer: medium\ncreated: 2020-01-01\n---\nThe errand is done.\n"
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


def subjects(root, count=20):
    """Without ids."""
    lines = git(root, "log", f"-{count}", "--format=%s").splitlines()
    return [line.split()[1] if line.startswith("vaultmem: ") else line for line in lines]


def files_in(root, commit="HEAD"):
    return git(root, "show", "--name-only", "--no-renames", "--format=", commit).splitlines()


def status(root):
    return git(root, "status", "--porcelain", "-uall").splitlines()


def commit(root, files, *options):
    write(root, files)
    git(root, "add", "--", *files)
    git(root, "commit", "-qm", "Mine", *options)


def append(root, path, text):
    write(root, {path: (root / path).read_bytes() + text.encode()})


def read(root, path):
    return (root / path).read_text()


@pytest.fixture
def oar(vault):
    return vault.remember("The oar is ash")


@pytest.fixture
def tidied(vault, root, oar):
    """The user has committed a memory, and the hook has given it an id."""
    commit(root, {"memory/tea.md": TEA})
    assert status(root) == ["M memory/tea.md"]
    return vault


# The step that a hook leaves


def test_amend_and_reset_mean_the_users_commit(tidied, root):
    commit(root, {"b.md": "B\n"}, "--amend")
    assert (subjects(root), files_in(root)) == (["Mine", "remember", "init"], ["b.md", "memory/tea.md"])
    tidied.undo()
    assert (read(root, "memory/tea.md"), read(root, "b.md"), status(root)) == (TEA, "B\n", [])


def test_the_next_write_commits_the_step_on_its_own(tidied, root):
    assert not any(check.problems for check in tidied.doctor() if check.name == "git")
    keel = tidied.remember("The keel is lead")
    assert subjects(root, 3) == ["remember", "dream", "Mine"]
    assert (files_in(root), files_in(root, "HEAD~"), status(root)) == ([keel.path], ["memory/tea.md"], [])
    tidied.undo("HEAD~")
    assert read(root, "memory/tea.md") == TEA and tidied.get(keel.id)
    assert not list(root.glob(".vaultmem/local/steps/*/*"))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("then", ["nothing", "stage", "write", "sweep", "sweep and write", "sweep and amend", "block"])
def test_undo_takes_back_only_our_lines_whatever_came_between(vault, root, oar, then, line_end):
    git(root, "config", "core.autocrlf", str(line_end == "\r\n"))
    commit(root, {"memory/tea.md": TEA.replace("\n", line_end)})
    append(root, "memory/tea.md", f"And mint.{line_end}")
    write(root, {"b.md": "B\n"})
    if then == "stage" or then.startswith("sweep"):
        git(root, "add", "-A")
    if then.startswith("sweep"):
        git(root, "commit", "-qm", "Swept")
    if then.endswith("amend"):
        git(root, "commit", "-q", "--amend", "-m", "Swept up")
    if then.endswith("write"):
        vault.remember("The keel is lead")
        vault.undo()
    if then == "block":
        git(root, "switch", "-q", "--detach")
    vault.undo()
    assert (root / "memory/tea.md").read_bytes() == f"{TEA}And mint.\n".replace("\n", line_end).encode()
    assert vault.get(oar.id) and read(root, "b.md") == "B\n"
    git(root, "switch", "-q", "main")
    vault.undo()
    assert texts(vault.memories()) == ["I like green tea.\nAnd mint."]
    assert "mint" not in git(root, "log", "-p", "-U0", "--grep=^vaultmem: ").replace("@@ And mint", "")


def test_what_the_user_staged_meanwhile_stays_staged_and_theirs(tidied, root):
    git(root, "update-index", "--cacheinfo", "100644", store(root, f"{TEA}Staged.\n"), "memory/tea.md")
    append(root, "memory/tea.md", "Staged.\nUnstaged.\n")
    tidied.remember("The keel is lead")
    changed = [
        [line for line in git(root, "diff", *how).splitlines()[4:] if line[0] in "+-"] for how in (["--cached"], [])
    ]
    assert changed == [["+Staged."], ["+Unstaged."]]


def store(root, text):
    command = ["git", "hash-object", "-w", "--stdin"]
    return subprocess.run(command, cwd=root, input=text, capture_output=True, text=True).stdout.strip()


def test_a_name_means_the_commit_that_the_user_saw(tidied, root):
    tidied.undo("HEAD~")
    assert texts(tidied.memories()) == ["I like green tea."] and "id:" in read(root, "memory/tea.md")


def test_a_swept_step_is_named_by_the_users_commit(tidied, root):
    write(root, {"b.md": "B\n"})
    git(root, "add", "-A"), git(root, "commit", "-qm", "Swept")
    swept = git(root, "rev-parse", "HEAD")
    keel = tidied.remember("The keel is lead")
    assert subjects(root, 2) == ["remember", "Swept"]
    with pytest.raises(VaultError, match="not a commit of vaultmem's"):
        tidied.undo(f"{swept}~")
    tidied.undo(swept)
    assert (read(root, "memory/tea.md"), read(root, "b.md"), tidied.get(keel.id).id) == (TEA, "B\n", keel.id)


@pytest.mark.parametrize("command", ["stash", "reset --hard", "restore .", "checkout -f other"])
def test_a_step_that_git_took_back_is_not_committed_or_mistaken(tidied, root, oar, command):
    git(root, "branch", "other")
    git(root, *command.split())
    with pytest.raises(VaultError, match=r"Nothing of .*dream"):
        tidied.undo()
    tidied.remember("The keel is lead")
    assert (subjects(root, 2), read(root, "memory/tea.md"), status(root)) == (["remember", "Mine"], TEA, [])


def test_a_step_that_returns_from_a_stash_is_ours_again(tidied, root):
    git(root, "stash")
    git(root, "switch", "-qc", "old", "HEAD~")
    tidied.remember("The keel is lead")
    assert not (root / "memory/tea.md").exists()
    git(root, "switch", "-q", "main"), git(root, "stash", "pop")
    tidied.remember("The mast is spruce")
    assert (subjects(root, 3), status(root)) == (["remember", "dream", "Mine"], [])


def test_a_step_follows_the_files_to_another_branch(tidied, root):
    git(root, "switch", "-qc", "other")
    tidied.dream()
    assert (subjects(root, 2), git(root, "log", "-1", "--format=%s", "main")) == (["dream", "Mine"], "Mine")


@pytest.mark.parametrize("then", ["nothing", "commit -qam Swept", "edit"])
def test_a_move_to_the_archive_is_undone_whole(vault, root, then):
    commit(root, {"memory/e1.md": ENDED})
    if then == "edit":
        append(root, "memory/archive/e1.md", "Mine.\n")
    elif then != "nothing":
        git(root, *then.split())
    vault.undo()
    assert [file.relative_to(root).as_posix() for file in root.glob("memory/**/*.md")] == ["memory/e1.md"]
    assert read(root, "memory/e1.md") == ENDED + ("Mine.\n" if then == "edit" else "")


@pytest.mark.parametrize("command", ["stash", "reset --hard"])
def test_a_move_that_git_took_back_by_half_leaves_one_memory(vault, root, command):
    commit(root, {"memory/e1.md": ENDED})
    git(root, *command.split())
    vault.dream()
    if command == "stash":
        git(root, "stash", "pop")
        vault.dream()
    assert (git(root, "ls-files", "memory"), status(root)) == ("memory/archive/e1.md", [])
    assert subjects(root, 2) == ["dream", "Mine"]


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_a_pull_works_over_our_saved_edits(vault, root, tmp_path, how):
    write(root, {"memory/tea.md": TEA + "\n\n\nEnd.\n"})
    commit_all(root)
    git(tmp_path, "clone", "-q", root, "other")
    append(tmp_path / "other", "memory/tea.md", "From afar.\n")
    commit_all(tmp_path / "other")
    commit(root, {"b.md": "B\n"})
    git(root, "pull", "-q", "--no-edit", how, tmp_path / "other", "main")
    assert status(root) == ["M memory/tea.md"]
    vault.undo()
    assert (read(root, "memory/tea.md"), status(root)) == (TEA + "\n\n\nEnd.\nFrom afar.\n", [])
    assert "autostash" not in git(root, "config", "--list")


def test_the_users_own_autostash_setting_stays(vault, root):
    git(root, "config", "--global", "rebase.autoStash", "false")
    git(root, "config", "merge.autoStash", "true")
    before = git(root, "config", "--list")
    commit(root, {"memory/tea.md": TEA})
    assert git(root, "config", "--list") == before
    vault.dream()
    assert git(root, "config", "--list") == before


def test_the_folder_of_steps_may_vanish(tidied, root):
    shutil.rmtree(root / ".vaultmem/local/steps")
    assert tidied.is_committed(tidied.remember("The keel is lead").id)
    assert status(root) == ["M memory/tea.md"]


# Writes that waited


def test_writes_that_waited_are_each_a_commit_and_a_batch_is_one(vault, root, oar):
    git(root, "switch", "-q", "--detach")
    keel = vault.remember("The keel is lead")
    vault.update(keel.id, "The keel is iron")
    with vault.batch():
        vault.remember("The mast is spruce")
        vault.update(oar.id, pinned=True)
    vault.forget(keel.id)
    assert vault.status().uncommitted == 4
    git(root, "switch", "-q", "main")
    write(root, {"memory/tea.md": TEA})
    commit_all_of(root, "memory/tea.md")
    vault.dream()
    assert subjects(root, 5) == ["dream", "forget", "remember,", "update", "remember"]
    assert (status(root), vault.store.writer.pending_paths()) == ([], set())
    vault.undo(), vault.undo(), vault.undo()
    assert sorted(texts(vault.memories())) == ["I like green tea.", "The keel is iron", "The oar is ash"]
    assert not vault.get(oar.id).pinned


def commit_all_of(root, path):
    git(root, "add", path)
    git(root, *NO_HOOKS, "commit", "-qm", "Mine", path)


def test_many_edits_by_hand_are_committed_before_our_step(vault, root):
    typed = {f"memory/{name}.md": f"---\r\nlayer: long\r\n---\r\nThe {name} is new.\r\n" for name in "abcde"}
    write(root, typed | {".git/info/attributes": "memory/a.md text\n"})
    vault.dream()
    assert (subjects(root, 2), status(root)) == (["dream", "Edit memories by hand"], [])
    assert git(root, "cat-file", "-s", "HEAD~:memory/a.md") < git(root, "cat-file", "-s", "HEAD~:memory/b.md")
    vault.undo()
    assert texts(vault.memories()) and all("id:" not in read(root, path) for path in typed)


def test_a_write_that_the_first_release_left_waiting_is_committed_alone(vault, root):
    write(root, {"memory/e1.md": ENDED.replace("medium", "long")})
    key = (root / ".vaultmem/local/lock").stat().st_mtime_ns
    record = {"key": key, "verb": "remember", "steps": ["remember e1"], "paths": ["memory/e1.md"]}
    write(root, {".vaultmem/local/pending": "\n" + json.dumps(record)})
    vault.remember("The keel is lead")
    assert (files_in(root, "HEAD~"), status(root)) == (["memory/e1.md"], [])


@pytest.mark.parametrize("verbs", ["remember, dream", "remember, update"])
def test_a_commit_in_which_the_first_release_joined_writes(vault, root, verbs):
    write(root, {"memory/e1.md": ENDED})
    commit_all(root)
    write(root, {"memory/k1.md": "---\nid: k1\nlayer: long\n---\nThe keel is lead.\n", "memory/archive/e1.md": ENDED})
    (root / "memory/e1.md").unlink()
    git(root, "add", "-A")
    message = f"vaultmem: {verbs} k1 e1\n\nremember k1\narchive e1"
    joined = git(root, "commit-tree", "-pHEAD", "-m", message, git(root, "write-tree"))
    git(root, "update-ref", "-m", message.split("\n")[0], "HEAD", joined)
    if "dream" in verbs:
        vault.undo()
        assert git(root, "ls-files", "memory").split() == ["memory/e1.md", "memory/k1.md"]
        vault.undo()
    else:
        with pytest.raises(VaultError, match="several writes"):
            vault.undo()
        vault.undo(joined)
    assert git(root, "ls-files", "memory") == "memory/e1.md"


def test_undo_never_reaches_past_an_erasure(vault, root, oar):
    keel = vault.remember("The keel is lead")
    vault.undo()
    vault.erase(vault.remember("The shed is called zarnoq").id)
    for _ in range(2):
        with pytest.raises(VaultError, match=r"erasure, which cannot be undone.*undo COMMIT"):
            vault.undo()
        commit(root, {f"{os.urandom(3).hex()}.md": "Mine\n"})
        vault.remember("The mast is spruce")
        vault.undo()
    assert texts(vault.memories()) == [oar.text]
    vault.undo(vault.history(oar.id)[-1].commit)
    vault.undo(vault.history(keel.id)[0].commit)
    assert texts(vault.memories()) == [keel.text]


def test_undo_does_not_pass_over_a_short_write_to_the_dream_before_it(root):
    Vault.init(root, now="2026-03-02").remember("I am going to Lima in July")
    vault = Vault(root, now="2026-09-02")
    vault.forget(vault.remember("Sorting the photos", kind="working").id)
    assert subjects(root, 1) == ["dream"]
    with pytest.raises(VaultError, match="short memory"):
        vault.undo()
    vault.remember("The oar is ash")
    assert vault.undo().notices == []
    assert "was a dream" in vault.undo().notices[0]


def test_undo_never_deletes_a_memory_that_was_only_new_to_git(vault, root):
    write(root, {"memory/e1.md": ENDED})
    vault.dream()
    vault.undo()
    assert read(root, "memory/e1.md") == ENDED
    short = vault.remember("Sorting the photos", kind="working")
    vault.update(short.id, layer="long")
    with pytest.raises(VaultError, match="never had"):
        vault.undo()


# Commits that are not purely ours


def squash(root, action):
    editor = f"sed -i.bak 2s/pick/{action}/"
    git(root, "-c", f"sequence.editor={editor}", "-c", "core.editor=true", "rebase", "-qi", "HEAD~2")


JOININGS = {
    "amend": lambda root: git(root, "commit", "-q", "--amend", "--no-edit", "--date=2020-01-01"),
    "plain amend": lambda root: git(root, "commit", "-q", "--amend", "--no-edit"),
    "reworded": lambda root: git(root, "commit", "-q", "--amend", "-m", "Mine"),
    "fixup": lambda root: (git(root, "commit", "-qm", "My words"), squash(root, "fixup")),
    "squash": lambda root: (git(root, "commit", "-qm", "My words"), squash(root, "squash")),
    "soft reset": lambda root: (git(root, "reset", "--soft", "HEAD~"), git(root, "commit", "-qm", "Mine")),
}


@pytest.mark.parametrize("added", ["a file", "a line"])
@pytest.mark.parametrize("how", JOININGS)
def test_what_the_user_joined_to_our_commit_is_not_undone(vault, root, oar, how, added):
    keel = vault.remember("The keel is lead")
    write(root, {"b.md": "B\n", "memory/own.md": "---\nid: own\nlayer: long\ncreated: 2026-01-01\n---\nMine.\n"})
    if added == "a line":
        append(root, keel.path, "And heavy.\n")
    git(root, "add", "-A")
    git(root, "config", "core.hooksPath", os.devnull)
    JOININGS[how](root)
    expected = contents(root)
    if added == "a line":
        with pytest.raises(VaultError, match="has changed since"):
            vault.undo()
    else:
        vault.undo()
        del expected[keel.path]
    assert contents(root) == expected


@pytest.mark.parametrize("added", ["a file", "a line"])
def test_what_was_amended_on_another_device_is_not_undone(vault, root, tmp_path, monkeypatch, added):
    keel = vault.remember("The keel is lead")
    write(root, {"b.md": "B\n", "memory/tea.md": TEA})
    if added == "a line":
        append(root, keel.path, "And heavy.\n")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2040-01-01T00:00:00Z")
    git(root, "add", "-A"), git(root, *NO_HOOKS, "commit", "-q", "--amend", "--no-edit")
    git(tmp_path, "clone", "-q", root, "clone")
    expected = contents(tmp_path / "clone")
    if added == "a line":
        with pytest.raises(VaultError, match="may be yours"):
            Vault(tmp_path / "clone").undo()
    else:
        Vault(tmp_path / "clone").undo()
        del expected[keel.path]
    assert contents(tmp_path / "clone") == expected


@pytest.mark.parametrize("message", ["vaultmem: tidy up", "vaultmem: dream", "vaultmem: remember e1\n\nremember e1"])
def test_a_message_that_the_user_typed_is_not_ours(vault, root, oar, message):
    write(root, {"b.md": "B\n", "memory/e1.md": ENDED})
    commit_all(root, message)
    with pytest.raises(VaultError, match="not a commit of vaultmem's"):
        vault.undo("HEAD")
    vault.undo()
    assert (texts(vault.memories()), read(root, "b.md")) == (["The errand is done."], "B\n")


def test_undo_goes_on_back_after_a_rebase_here_and_in_a_clone(vault, root, oar, tmp_path, monkeypatch):
    vault.remember("The keel is lead")
    vault.remember("The mast is spruce")
    vault.undo()
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2040-01-01T00:00:00Z")
    git(root, "rebase", "-q", "--force-rebase", "--root")
    git(tmp_path, "clone", "-q", "--no-local", root, "clone")
    for each in (vault, Vault(tmp_path / "clone")):
        each.undo()
        assert texts(each.memories()) == [oar.text]


# A write in the middle of the user's commit


@pytest.mark.parametrize("during", ["editor", "editor without hooks", "pre-commit"])
@pytest.mark.parametrize("how", [[], ["-a"], ["a.md"], ["--amend"]], ids=["plain", "all", "path", "amend"])
def test_a_write_during_the_users_commit_disturbs_neither(vault, root, oar, how, during):
    commit(root, {"a.md": "One\n"})
    write(root, {"a.md": "Two\n"})
    git(root, "add", "a.md")
    remember = shlex.join([sys.executable, "-m", "vaultmem", "--vault", str(root), "remember", "The keel is lead"])
    options = ["-c", f"core.editor={remember}; echo Mine >", "-c", "alias.ci=commit", "ci"]
    if during == "pre-commit":
        write(root, {".git/hooks/pre-commit": f"#!/bin/sh\n{remember}\n"})
        options.append("-mMine")
    elif during == "editor without hooks":
        options = [*NO_HOOKS, *options, "--no-verify"]
    git(root, *options, *how)
    assert (subjects(root, 1), files_in(root)) == (["Mine"], ["a.md"])
    vault.remember("The mast is spruce")
    assert (subjects(root, 3), status(root), read(root, "a.md")) == (["remember", "remember", "Mine"], [], "Two\n")
    assert len(git(root, "ls-files", "memory").split()) == 3


def test_after_an_aborted_commit_or_during_one_elsewhere_a_write_is_committed_at_once(vault, root, tmp_path):
    write(root, {"a.md": "One\n"})
    git(root, "add", "a.md")
    git(root, "-c", "core.editor=false", "commit", check=False)
    assert vault.is_committed(vault.remember("The keel is lead").id)
    if sys.platform == "linux":
        git(tmp_path, "init", "-q", "code")
        remember = shlex.join([sys.executable, "-m", "vaultmem", "--vault", str(root), "remember", "The oar is ash"])
        git(tmp_path / "code", "-c", f"core.editor={remember}; echo Mine >", "commit", "--allow-empty")
        assert (subjects(root, 2), status(root)) == (["remember", "remember"], ["A  a.md"])


@pytest.mark.skipif(not shutil.which("ps"), reason="there is no ps")
def test_ps_shows_an_open_commit(vault, root):
    command = ["git", "-C", str(root), "commit", "-qF-", "--allow-empty"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        assert any(is_git_commit(each) and str(root) in each for each in all_commands())
        process.communicate(b"Mine")
    assert not is_git_commit(["git", "log", "--grep", "commit"])


# Carrying edits, and large files


def test_an_edit_that_is_carried_in_and_out_leaves_the_other_edit():
    rng = random.Random(3)
    for _ in range(200):
        lines = [f"Line {number}" for number in range(6)]
        first, second = rng.sample(range(6), 2)

        def note(*edited, lines=lines):
            properties = "".join(f"k{at}: v\n" for at in sorted(edited))
            body = "\n".join(f"{line} anew" if at in edited else line for at, line in enumerate(lines))
            return f"---\nlayer: long\n{properties}---\n{body}\n".encode()

        both = carry("a.md", note(), note(first), note(second))
        assert sorted(both.splitlines()) == sorted(note(first, second).splitlines())
        assert carry("a.md", note(), note(first), both) == both
        assert carry("a.md", note(first), note(), both) == note(second)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_a_huge_file_stops_neither_a_write_nor_a_hook(tidied, root):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))

    def run(*command):
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, preexec_fn=cap)
        assert "MemoryError" not in done.stderr
        return done

    os.truncate(root / "memory/tea.md", 3 * 10**9)
    vaultmem = (sys.executable, "-m", "vaultmem")
    assert run(*vaultmem, "remember", "The keel is lead").returncode == 0
    assert subjects(root, 1) == ["remember"]
    with pytest.raises(VaultError, match="over 100 MB"):
        tidied.store.writer.read("memory/tea.md")
    (root / "memory/tea.md").rename(root / "Huge.md")
    run(*vaultmem, "remember", "The mast is spruce", "--source", "Huge.md")
    write(root, {"a.md": "One\n"})
    git(root, "add", "a.md")
    assert run("git", "commit", "-qm", "Mine").returncode == 0
    (root / "Huge.md").unlink()


def test_the_command_says_what_it_took_back(tidied, root):
    assert "takes back" in cli(root, "undo").stdout
