"""Why, history and undo."""

import pytest
from support import commit_all, contents, git, texts, write

from vaultmem import VaultError


def test_why(on):
    old = on("2026-01-10").remember("I live in Porto")
    vault = on("2026-03-02")
    new = vault.remember("I moved to Ghent", source="a call", why="For letters")
    answer = vault.why(new.id)
    assert (answer.source, answer.why, texts(answer.replaced)) == ("a call", "For letters", [old.text])
    assert answer.lifespan == "kept until it is superseded or forgotten"
    assert (vault.why(old.id).replaced_by.id, vault.why(old.id).lifespan) == (new.id, "ended on 2026-03-02")
    assert (
        vault.why(vault.remember("Met Bo", kind="episodic").id).lifespan == "ends on 2026-04-01, unless it is confirmed"
    )


def test_history_follows_renames_and_edits_by_hand(on, root):
    memory = on("2026-03-02").for_agent("Claude Code").remember("The oar is ash")
    on("2026-03-02").remember("The keel is lead")
    git(root, "mv", memory.path, "Oar.md")
    commit_all(root)
    write(root, {"Oar.md": (root / "Oar.md").read_text().replace("is ash", "is oak")})
    commit_all(root)
    vault = on("2026-03-05")
    vault.for_agent("cursor").confirm(memory.id)
    assert [(e.action, e.agent, e.author, e.path, e.text) for e in vault.history(memory.id)] == [
        ("confirm", "cursor", "Tess", "Oar.md", "The oar is oak"),
        ("edit", None, "Tess", "Oar.md", "The oar is oak"),
        ("rename", None, "Tess", "Oar.md", "The oar is ash"),
        ("remember", "Claude-Code", "Tess", memory.path, "The oar is ash"),
    ]
    assert [event.action for event in vault.history()] == ["confirm", "edit", "rename", "remember", "remember"]


def test_history_of_a_forgotten_memory_and_of_none(vault, root):
    id = vault.remember("The oar is ash").id
    vault.forget(id)
    assert [(e.action, e.text) for e in vault.history(id)] == [("forget", None), ("remember", "The oar is ash")]
    write(root, {"Diary.md": "Dear diary"})
    commit_all(root)
    with pytest.raises(VaultError, match="No memory has or had"):
        vault.history("ry")


def test_undo_goes_back_step_by_step(vault, root):
    states = [contents(root)]
    for step in (
        lambda: vault.remember("The oar is ash"),
        lambda: vault.update(vault.memories()[0].id, "The oar is oak", tags="boat"),
        lambda: vault.forget(vault.memories()[0].id),
    ):
        step()
        states.append(contents(root))
    for state in reversed(states[:-1]):
        assert vault.undo().commit
        assert contents(root) == state
    assert {len(event.id) for event in vault.history()} == {8}
    with pytest.raises(VaultError, match="nothing to undo"):
        vault.undo()


def test_undo_of_an_earlier_commit_restores_what_it_superseded(vault, root):
    old = vault.remember("I live in Porto")
    vault.remember("I moved to Ghent")
    commit = git(root, "rev-parse", "--short", "HEAD")
    vault.remember("The oar is ash")
    vault.undo(commit)
    assert set(texts(vault.memories(status="current"))) == {old.text, "The oar is ash"}
    write(root, {"Diary.md": "Dear diary"})
    commit_all(root)
    for name in ("HEAD", "nothing", "--all"):
        with pytest.raises(VaultError, match="not a commit of vaultmem's"):
            vault.undo(name)


def test_undo_by_source(vault):
    old = vault.remember("I live in Porto")
    vault.remember("I moved to Ghent", source="[[Chats/Monday]]")
    vault.remember("The oar is ash", source="[[Chats/Monday#Boat]]")
    shared = vault.remember("The oar is ash", source="a call")
    with vault.batch():
        vault.undo(source="Chats")
        assert {(m.id, m.status, m.source) for m in vault.memories()} == {
            (old.id, "current", None),
            (shared.id, "current", "a call"),
        }
    with pytest.raises(VaultError, match="Nothing came from"):
        vault.undo(source="Chats")


def test_undo_never_takes_a_persons_own_writing(vault, root):
    typed = {"Boat.md": "---\nlayer: long\n---\nThe boat is blue\n"}
    write(root, typed)
    vault.dream()
    vault.undo()
    memory = vault.remember("The oar is ash")
    typed[memory.path] = (root / memory.path).read_text() + "And heavy.\n"
    write(root, typed)
    vault.update(memory.id, tags="boat")
    vault.undo()
    assert {path: (root / path).read_text() for path in typed} == typed
    assert [event.action for event in vault.history(memory.id)] == ["undo", "update", "edit", "remember"]
