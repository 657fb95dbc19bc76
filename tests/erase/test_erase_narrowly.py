"""An erasure removes what its preview showed, and nothing else."""

import json
import random
import subprocess

import pytest
from devices import connect, everything
from support import cli, commit_all, contents, git, texts, write

from vaultmem import Vault, VaultError
from vaultmem.erase.masked_lines import carried_over, combined
from vaultmem.erase.words import Words


def notes(root):
    return {path: data for path, data in contents(root).items() if not path.startswith((".vaultmem/", "memory/"))}


def test_erasing_a_memory_changes_no_note_of_the_users(vault):
    memory = vault.remember("Vegetarian.")
    write(vault.path, {"Vegetarian.md": "Vegetarian chili\n", "menu.json": '{"diet": "vegetarian"}'})
    commit_all(vault.path, "Vegetarian recipes")
    before = notes(vault.path)
    report = vault.erase(memory.id)
    assert notes(vault.path) == before
    assert "Vegetarian recipes" in git(vault.path, "log", "--format=%s")
    assert "Vegetarian.md" in report.notices[0] and "erase --text" in report.notices[0]
    assert not vault.memories() and memory.path not in git(vault.path, "log", "--name-only")


@pytest.mark.parametrize(
    ("word", "line"), [("Max", "XXX came in 2026, on 2026-03-02.\n"), ("2026", "Max came in XXXX, on 2026-03-02.\n")]
)
def test_only_the_words_of_notes_change_and_the_rest_is_named(vault, word, line):
    others = {
        "local/run.py": "max(1, 2)  # 2026\n",
        "local/Scratch.md": "Max 2026\n",
        ".obsidian/plugins/p/main.js": "Math.max(2026)",
        ".obsidian/plugins/p/README.md": "Max 2026",
        "photo.png": b"\x89PNG\0 Max 2026",
        "2026-03-02 Max.md": "Rain\n",
    }
    head = "---\ncreated: 2026-03-02\nmax: 3\nscope: max\n---\n"
    write(vault.path, others | {"Day.md": head + "Max came in 2026, on 2026-03-02.\n", ".git/info/exclude": "local/\n"})
    memory = vault.remember("The kayak is yellow", valid_from="2026-01-05")
    commit_all(vault.path)
    before = contents(vault.path)
    notices = " ".join(vault.erase(text=word).notices)
    after = contents(vault.path)
    assert {path for path in before if before[path] != after.get(path)} == {"Day.md"}
    assert after["Day.md"].decode() == head + line
    assert all(path in notices for path in others) and "erase --path" in notices
    assert vault.get(memory.id).valid_from.year == 2026


@pytest.mark.parametrize("hidden_by", ["settings", "git"])
def test_an_erasure_uncovers_nothing(tmp_path, hidden_by):
    (vault,) = connect(tmp_path, 1)
    rule = {
        "settings": {".vaultmem/config.toml": 'format = 1\nprivate = ["Therap*"]\n'},
        "git": {".git/info/exclude": "Therapy/\n"},
    }
    write(
        vault.path,
        rule[hidden_by] | {"Therapy/March.md": "In therapy we spoke of quillwort\n", "Day.md": "%% therapy %% Rain\n"},
    )
    vault.sync(), vault.erase(text="therapy"), vault.erase(text="%% XXXXXXX %% Rain"), vault.sync()
    assert (vault.path / "Therapy/March.md").exists() and (vault.path / "Day.md").read_text().count("%%") == 2
    if hidden_by == "settings":
        assert not vault.for_agent("x").recall("quillwort")
    else:
        assert b"quillwort" not in everything(tmp_path / "remote.git")


def with_deleted_branch(root):
    git(root, "checkout", "-b", "draft"), write(root, {"Draft.md": "An idea about quillwort\n"}), commit_all(root)
    commit = git(root, "rev-parse", "HEAD")
    git(root, "checkout", "main"), git(root, "branch", "-D", "draft")
    return commit


def test_words_that_are_nowhere_change_nothing(vault):
    commit = with_deleted_branch(vault.path)
    before = git(vault.path, "reflog"), contents(vault.path)
    assert "Nothing" in cli(vault.path, "erase", "--text", "zzqq").stdout
    assert (git(vault.path, "reflog"), contents(vault.path)) == before
    assert git(vault.path, "cat-file", "-t", commit) == "commit"


def test_words_that_only_a_reflog_holds_are_found(vault):
    with_deleted_branch(vault.path)
    assert "give --yes" in cli(vault.path, "erase", "--text", "quillwort", code=1).stderr
    vault.erase(text="quillwort")
    assert b"quillwort" not in everything(vault.path)


def test_the_preview_says_what_else_is_lost(vault):
    root = vault.path
    memory = vault.remember("The shed is called zarnoq")
    raw = git(root, "cat-file", "commit", "HEAD").replace("\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n\n", 1)
    git(root, "update-ref", "HEAD", vault.store.git.store(f"{raw}\n".encode(), "commit"))
    git(root, "notes", "add", "-m", "Checked"), with_deleted_branch(root)
    shown = cli(root, "erase", memory.id, code=1).stdout
    assert all(lost in shown for lost in ("reflogs", "2 commits of deleted", "signatures of 1 commit", "git notes"))


def test_the_preview_has_every_line_that_changes_and_later_words_stay(vault):
    root = vault.path
    write(root, {"Log.md": "Acme called once\n"}), commit_all(root)
    lines = [f"Day {day} with Acme" for day in range(12)]
    write(root, {"Log.md": "\n".join(lines) + "\n"})

    def meanwhile(preview):
        assert [change.before for change in preview.changes if change.action == "mask"] == [*lines, "Acme called once"]
        write(root, {"Log.md": "\n".join([*lines, "Write to Acme"]) + "\n"}), commit_all(root)
        assert cli(root, "remember", "Acme pays late")  # another process, which must not have to wait

    vault.erase(text="Acme", ask=meanwhile)
    assert (root / "Log.md").read_text() == "\n".join(lines).replace("Acme", "XXXX") + "\nWrite to Acme\n"
    assert texts(vault.memories()) == ["Acme pays late"]
    assert b"with acme" not in everything(root) and not git(root, "status", "--porcelain")


def test_a_file_that_is_typed_into_after_the_preview_is_not_erased(vault):
    write(vault.path, {"Diary.md": "Old\n"})
    with pytest.raises(VaultError, match="changed just now"):
        vault.erase(path="Diary.md", ask=lambda _: write(vault.path, {"Diary.md": "Old\nNew thoughts\n"}))
    assert "New thoughts" in (vault.path / "Diary.md").read_text()


def test_a_memory_that_once_said_the_words_stays_under_its_id(vault):
    memory = vault.remember("Zarnoq is our client", why="Told by Zarnoq")
    vault.update(memory.id, "Quillwort is our client")
    vault.erase(text="Zarnoq")
    assert [(each.path, each.text) for each in vault.memories()] == [
        (f"memory/{memory.id}.md", "Quillwort is our client")
    ]
    assert b"zarnoq" not in everything(vault.path)


def test_a_path_goes_with_its_earlier_name_and_other_notes_of_that_name_stay(vault):
    root = vault.path
    for name, text in (("Scan.pdf", b"\0zarnoq"), ("Trip.md", b"Pack the tent")):
        write(root, {"Untitled": text}), commit_all(root)
        (root / "Untitled").rename(root / name), commit_all(root)
    assert "Did you mean 'Scan.pdf'" in cli(root, "erase", "--path", "Scan.pfd", code=1).stderr
    cli(root, "erase", "--path", root / "Scan.pdf", "--yes")
    assert b"zarnoq" not in everything(root) and b"scan.pdf" not in everything(root)
    assert git(root, "show", "HEAD~2:Untitled") == "Pack the tent"


@pytest.mark.parametrize("path", [".", "..", "../x.md", ".git/config", ".vaultmem/config.toml", ".gitignore", ""])
def test_a_path_that_is_no_note_of_the_vault_is_refused(vault, path):
    before = contents(vault.path)
    with pytest.raises(VaultError):
        vault.erase(path=path)
    assert contents(vault.path) == before


def test_a_scope_spares_a_note_that_has_left_it_or_shares_a_template(vault):
    root = vault.path
    for name, scope in (("Hers.md", "alice"), ("His.md", "bob")):
        write(root, {"Untitled.md": "# New\n"}), commit_all(root)
        write(root, {"Untitled.md": f"---\nscope: {scope}\n---\n# New\nOf {scope}\n"}), commit_all(root)
        (root / "Untitled.md").rename(root / name), commit_all(root)
    moved = vault.scoped("alice").remember("The office is on floor 3")
    vault.update(moved.id, scope="team")
    vault.erase(scope="alice")
    assert b"of alice" not in everything(root)
    assert (root / "His.md").exists() and texts(vault.memories()) == [moved.text]


def test_a_notebook_loses_the_words_of_its_prose_and_keeps_its_code(vault):
    cells = [
        {"cell_type": "markdown", "source": ["Ask Max\n", "first"]},
        {"cell_type": "code", "source": ["max(1, 2)"]},
    ]
    write(vault.path, {"Lab.ipynb": json.dumps({"cells": cells}, indent=1)})
    assert "Lab.ipynb" in vault.erase(text="Max").notices[0]
    assert [cell["source"] for cell in json.loads((vault.path / "Lab.ipynb").read_text())["cells"]] == [
        ["Ask XXX\n", "first"],
        ["max(1, 2)"],
    ]


def test_a_forgotten_turn_stays_hidden_when_a_word_of_it_is_erased(vault):
    write(vault.path, {".vaultmem/config.toml": "format = 1\nkeep_transcripts = true\n"})
    (memory,) = vault.capture([{"role": "user", "content": "My bike is a Brompton. Zarnoq sold it?"}])
    vault.forget(memory.id), vault.erase(text="Zarnoq")
    assert not vault.recall("Brompton")


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_other_formats_of_git_are_erased_and_synced(tmp_path, option):
    if subprocess.run(["git", "init", "-q", "--bare", option, tmp_path / "remote.git"], capture_output=True).returncode:
        pytest.skip(f"this git has no {option}")
    vaults = []
    for name in "ab":
        git(tmp_path, "init", option, name), git(tmp_path / name, "remote", "add", "origin", tmp_path / "remote.git")
        vaults.append(Vault.init(tmp_path / name))
    a, b = vaults
    write(a.path, {"Plan.md": "Call zarnoq\n"}), commit_all(a.path, "About zarnoq")
    a.sync(), b.sync(), b.remember("The kayak is yellow")
    write(a.path, {"Plan.md": "Call zarnoq soon\n"}), git(a.path, "stash")
    a.erase(text="zarnoq"), a.sync(), b.sync(), a.sync()
    assert b"zarnoq" not in everything(a.path) + everything(b.path)
    assert a.memories() and git(a.path, "show", "stash:Plan.md") == "Call XXXXXX soon"
    git(a.path, "fsck", "--strict")


@pytest.mark.parametrize("option", ["--filter=blob:none", "--depth=1", "--shared"])
def test_a_clone_that_lacks_its_history_refuses_before_anything_changes(tmp_path, option):
    (vault,) = connect(tmp_path, 1)
    memory = vault.remember("The shed is called zarnoq")
    vault.sync(), git(tmp_path / "remote.git", "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", option, "remote.git" if option == "--shared" else f"file://{tmp_path}/remote.git", "clone")
    before = contents(tmp_path / "clone")
    assert "An erasure cannot" in cli(tmp_path / "clone", "erase", memory.id, "--yes", code=1).stderr
    assert contents(tmp_path / "clone") == before


def test_an_object_that_outlives_the_erasure_is_a_failure(vault):
    write(vault.path, {"Plan.md": "Call zarnoq\n"}), commit_all(vault.path)
    git(vault.path, "tag", "kept", "HEAD:Plan.md")
    assert "NOT erased" in cli(vault.path, "erase", "--text", "zarnoq", "--yes", code=1).stderr


@pytest.mark.parametrize("seed", range(30))
def test_masks_combine_in_any_order_and_follow_an_edit(seed):
    rng = random.Random(seed)
    names = ["Acme", "Zoë Brun", "杭州"]
    lines = [f"{rng.choice(['Met', 'Paid'])} {rng.choice(names)} on day {day}" for day in range(8)]
    ending = rng.choice(["\n", "\r\n"])
    old = ending.join(lines).encode()
    one, other = (Words([name]).masked(old) for name in names[:2])
    assert combined(one, other) == combined(other, one) == Words(names[:2]).masked(old)
    rng.shuffle(lines)
    lines[0] += ", and again later"
    new = f"Somebody new wrote to {names[seed % 3]} afterwards"
    merged = carried_over(old, Words(names).masked(old), ending.join([*lines[:4], new, *lines[4:]]).encode())
    expected = [Words(names).masked(line.encode()).decode() for line in lines]
    assert merged.decode() == ending.join([*expected[:4], new, *expected[4:]])


def test_lists_and_markup_keep_their_shape(vault):
    head = "---\naliases:\n  - Anna\n  - Smith\nboss: {}\n---\n"
    write(vault.path, {"People.md": head.format("Anna Smith") + "[[Anna]] Smith and **Anna** Smith\n"})
    vault.erase(text="Anna Smith")
    expected = head.format("X" * 10) + "[[XXXX]]XXXXXX and **XXXX**XXXXXX\n"
    assert (vault.path / "People.md").read_text() == expected


def test_notes_from_one_template_are_not_taken_for_one_that_moved(vault):
    root, template = vault.path, "# Daily\n\n## Tasks\n"
    write(root, {"Old.md": "Years of notes\n", "Template.md": template}), commit_all(root)
    write(root, {"Old.md": template}), commit_all(root)
    (root / "Old.md").unlink(), write(root, {"New.md": template}), commit_all(root)
    vault.erase(path="New.md")
    assert "Years of notes" in git(root, "log", "-p")


def test_an_earlier_name_with_fewer_lines_is_pointed_out(vault):
    write(vault.path, {"Untitled.md": "Zarnoq in a draft\n"}), commit_all(vault.path)
    (vault.path / "Untitled.md").unlink()
    write(vault.path, {"Diary.md": "Zarnoq in a draft\n" + "And a good deal more\n" * 3}), commit_all(vault.path)
    assert "erase --path Untitled.md" in vault.erase(path="Diary.md").notices[0]
