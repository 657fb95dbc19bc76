import json
import re
import shlex

import pytest
from devices import connect, everything, settle
from support import cli, commit_all, contents, git, texts, write

from vaultmem import Vault, VaultError
from vaultmem.erase.catching_up import returned
from vaultmem.memory import ledger
from vaultmem.memory.turns import TurnId


def test_erased_words_are_in_no_file_name_or_object(vault):
    memory = vault.remember("The shed is called zarnoq7731")
    vault.recall("shed")
    assert "give --yes" in cli(vault.path, "erase", memory.id, code=1).stderr
    assert b"zarnoq7731" in everything(vault.path)
    assert "backups" in cli(vault.path, "erase", memory.id, "--yes").stdout
    assert b"zarnoq7731" not in everything(vault.path)
    assert not vault.recall("shed")


def test_every_wording_goes_with_its_digests_and_nothing_else(vault):
    other = vault.remember("Locker is number 214")
    early = git(vault.path, "rev-parse", "HEAD")
    memory = vault.remember("Locker is number 21")
    link = f"[[{memory.path[7:-3]}]]"
    write(vault.path, {"Day.md": f"Rain.\nLOCKER is\nnumber 21! See {link}\n"})
    commit_all(vault.path)
    vault.update(memory.id, "Locker is quillwort"), vault.forget(memory.id)
    before = contents(vault.path)
    assert "Day.md" in vault.erase(memory.id, dry_run=True).notices[0]
    assert contents(vault.path) == before
    vault.erase(memory.id)
    held = everything(vault.path)
    assert b"quillwort" not in held and ledger.forgot("Locker is quillwort", None).encode() not in held
    assert contents(vault.path)["Day.md"] == before["Day.md"]
    assert texts(vault.memories()) == [other.text]
    assert early in git(vault.path, "rev-list", "HEAD")


def test_text_leaves_branches_tags_stashes_and_git_notes_while_work_stays(vault):
    root, word = vault.path, "Zarnoq7731"
    write(root, {"Plan.md": "Plan\n", "Wide.md": f"a {word}".encode("utf-16")})
    commit_all(root, f"Add {word}")
    git(root, "tag", "-a", "v1", "-m", f"With {word}"), git(root, "branch", "side")
    git(root, "notes", "add", "-m", f"Seen with {word}")
    for number in "12":
        write(root, {"Plan.md": f"Stash {number} {word}\n"}), git(root, "stash")
    write(root, {"Plan.md": f"Staged {word}\n"}), git(root, "add", "Plan.md")
    write(root, {"Plan.md": f"Unsaved {word}\n"})
    assert "no trace" in " ".join(vault.erase(text=word).notices)
    assert word.lower().encode() not in everything(root)
    assert (root / "Wide.md").read_text("utf-16") == "a XXXXXXXXXX"
    assert git(root, "notes", "show", "side") == "Seen with XXXXXXXXXX"
    shown = [git(root, "show", f"{place}:Plan.md") for place in ("stash@{1}", "stash@{0}", "", "v1", "side")]
    assert shown == ["Stash 1 XXXXXXXXXX", "Stash 2 XXXXXXXXXX", "Staged XXXXXXXXXX", "Plan", "Plan"]
    assert git(root, "status", "--porcelain") == "MM Plan.md"


def test_what_cannot_be_erased_is_named(vault):
    git(vault.path, "branch", "zarnoq7731")
    assert "NOT erased: the names of refs/heads/zarnoq7731" in " ".join(vault.erase(text="zarnoq7731").notices)


def test_the_chat_turn_goes_too_and_an_import_does_not_return_it(vault, tmp_path):
    said = "By the way, I am allergic to quillwort. It is a nuisance."
    turn = {"uuid": "m", "sender": "human", "text": said, "created_at": "2026-03-01T10:00:00Z"}
    write(tmp_path, {"conversations.json": json.dumps([{"uuid": "c", "name": "Food", "chat_messages": [turn]}])})
    vault.import_chats(tmp_path / "conversations.json")
    (memory,) = vault.memories()
    vault.forget(memory.id), vault.erase(memory.id)
    vault.import_chats(tmp_path / "conversations.json")
    held = everything(vault.path)
    digests = TurnId.of(memory.properties).words
    assert digests and not [each for each in ("quillwort", *digests) if each.encode() in held]


def test_one_person_is_erased_on_every_device_and_no_other(tmp_path):
    a, _ = devices = connect(tmp_path, 2)
    for name in ("alice", "bob"):
        a.scoped(name).remember("I drink green tea")
    a.scoped("alice/thesis").remember("The topic is quillwort"), a.scoped("alice").remember("Zarnoq", layer="short")
    write(a.path, {"Diary.md": "---\nscope: alice\n---\nDear marrowfat\n", "Day.md": "Max: I drink green tea\n"})
    settle(devices)
    for handle in (a.scoped("alice"), a.for_agent("x")):
        with pytest.raises(VaultError, match="owner"):
            handle.erase(scope="alice")
    assert "Day.md" in a.erase(scope="alice").notices[0]
    settle(devices)
    for vault in devices:
        assert not re.search(b"quillwort|zarnoq|marrowfat|alice|diary", everything(vault.path))
        assert (vault.path / "Day.md").read_text() == "Max: I drink green tea\n"
        assert [(each.scope, each.text) for each in vault.memories()] == [("bob", "I drink green tea")]


def test_an_old_clone_keeps_its_work_and_cleans_itself(tmp_path):
    a, b = devices = connect(tmp_path, 2)
    write(a.path, {"Plan.md": "The shed is zarnoq7731\nIt is red\n"})
    settle(devices)
    old_ids = git(a.path, "rev-parse", "HEAD", "HEAD:Plan.md").split()
    write(b.path, {"New.md": "Mine\n", "Plan.md": "The old shed is zarnoq7731!\nIt is blue\n"})
    a.erase(text="zarnoq7731")
    assert "give --yes" in cli(a.path, "sync", code=1).stderr
    assert b"zarnoq7731" not in everything(a.path)
    cli(a.path, "sync", "--yes"), cli(b.path, "sync"), a.sync()
    assert contents(a.path)["New.md"] == b"Mine\n"
    assert contents(a.path)["Plan.md"] == b"The old shed is XXXXXXXXXX!\nIt is blue\n"
    assert not a.review()
    assert not re.search("|".join(["zarnoq7731", *old_ids]).encode(), everything(a.path) + everything(b.path))


@pytest.mark.parametrize("by_id", [True, False])
def test_history_merged_back_with_plain_git_is_seen_and_cleaned(tmp_path, by_id):
    a, b = devices = connect(tmp_path, 2)
    memory = a.remember("The shed is called zarnoq7731")
    settle(devices)
    a.erase(memory.id) if by_id else a.erase(text="zarnoq7731")
    a.sync()
    assert not returned(a.store.git, ["HEAD"])
    git(b.path, "pull", "--no-rebase", "--no-edit")
    assert returned(b.store.git, ["HEAD"])
    git(b.path, "push", "--no-verify")
    settle(devices)
    assert b"zarnoq7731" not in everything(a.path) + everything(b.path)
    assert "zarnoq7731" not in git(tmp_path / "remote.git", "log", "-p", "-m")


def test_a_folder_without_git_is_erased_too(root):
    write(root, {"Plan.md": "Call Zoë’s vet\n"})
    Vault(root).erase(text="zoë's vet")
    assert (root / "Plan.md").read_text() == "Call XXXXXXXXXXXX\n"


@pytest.mark.parametrize(
    "what", [{}, {"id": "nope"}, {"text": " "}, {"text": "private"}, {"text": "forgotten"}, {"id": "a", "scope": "b"}]
)
def test_a_slip_erases_nothing(vault, what):
    before = contents(vault.path)
    with pytest.raises(VaultError):
        vault.erase(**what)
    assert contents(vault.path) == before


def test_a_transcript_that_is_sent_again_does_not_return_it(vault):
    chat = [{"role": "user", "content": "I am a quillwort farmer.", "time": "2026-03-01T10:00:00Z"}]
    vault.erase(vault.capture(chat)[0].id)
    assert not vault.capture(chat)


def test_the_remote_is_replaced_only_as_it_was_last_seen(tmp_path):
    a, b = devices = connect(tmp_path, 2)
    memory = a.remember("The shed is called zarnoq7731")
    settle(devices)
    a.erase(memory.id), b.remember("Noor speaks Farsi")
    a.sync(ask=lambda question: git(b.path, "push", "--no-verify"))
    assert texts(a.memories()) == ["Noor speaks Farsi"]
    assert "zarnoq7731" not in git(tmp_path / "remote.git", "log", "-p", "-m")


def said(text, *days):
    return [{"role": "user", "content": text, "time": f"2026-03-0{day}T10:00:00Z"} for day in days]


@pytest.mark.parametrize("by", ["id", "text"])
@pytest.mark.parametrize("calls", [[(1, 2, 3)], [(1,), (1, 2), (1, 2, 3)], [(3,), (1,), (2,)]])
def test_a_fact_said_many_times_returns_from_none_of_them(vault, by, calls):
    with vault.batch():
        for days in calls:
            vault.capture(said("I am a quillwort farmer.", *days))
    (memory,) = vault.memories()
    vault.erase(**{by: {"id": memory.id, "text": "quillwort"}[by]})
    for day in (1, 2, 3):
        assert not vault.capture(said("I am a quillwort farmer.", day))
    assert b"quillwort" not in everything(vault.path)
    assert vault.capture(said("I am a quillwort farmer.", 4))


def test_an_erasure_holds_in_any_project_and_for_no_other_user(vault):
    ana, chat = vault.scoped("ana"), said("We use quillwort in this repo.", 1)
    vault.erase(ana.capture(chat, project="shop")[0].id)
    assert not ana.capture(chat) and not ana.capture(chat, project="blog")
    assert texts(vault.scoped("ben").capture(said("I live in Ghent.", 1))) == ["I live in Ghent."]


@pytest.mark.parametrize("meanwhile", ["nothing", "undo", "delete"])
def test_erased_text_does_not_return_with_a_second_import(vault, tmp_path, meanwhile):
    word = "Zarnoq"
    turns = [("human", f"Who is {word}?"), ("assistant", f"{word} is your neighbour.")]
    messages = [{"uuid": role, "sender": role, "text": text} for role, text in turns]
    export = tmp_path / "conversations.json"
    export.write_text(json.dumps([{"uuid": "c", "name": f"About {word}", "chat_messages": messages}]))
    vault.import_chats(export)
    vault.erase(text=word)
    if meanwhile == "undo":
        vault.undo(source=str(export))
    elif meanwhile == "delete":
        next(vault.path.glob("chats/*")).unlink()
    assert vault.import_chats(export).changes == []
    assert word.lower().encode() not in everything(vault.path)


def test_a_pack_that_a_killed_fetch_marked_to_keep_is_cleaned_too(vault):
    memory = vault.remember("The shed is called zarnoq7731")
    git(vault.path, "repack", "-a", "-d")
    next(vault.path.glob(".git/objects/pack/*.pack")).with_suffix(".keep").write_text("fetch-pack 1 on laptop\n")
    vault.erase(memory.id)
    assert b"zarnoq7731" not in everything(vault.path)


def test_only_whole_words_go_here_and_on_an_old_clone(tmp_path):
    a, b = devices = connect(tmp_path, 2)
    write(a.path, {"Pets.md": "Feed the cat. Read the catalogue. 我的猫很好\n"})
    settle(devices)
    write(b.path, {"New.md": "Bathe cats, the cat too\n"})
    assert "inside longer words, in Pets.md" in a.erase(text="the cat").notices[0]
    a.erase(text="的猫")
    settle(devices)
    for vault in devices:
        assert (vault.path / "Pets.md").read_text() == "Feed XXXXXXX. Read the catalogue. 我XXXXXX很好\n"
        assert (vault.path / "New.md").read_text() == "Bathe cats, the cat too\n"


def exported(folder, title, *turns):
    messages = [
        {"uuid": str(at), "sender": "assistant" if at % 2 else "human", "text": text} for at, text in enumerate(turns)
    ]
    write(folder, {"conversations.json": json.dumps([{"uuid": "c", "name": title, "chat_messages": messages}])})
    return folder / "conversations.json"


@pytest.mark.parametrize("whose", ["alice", None])
def test_an_id_takes_the_same_words_from_no_other_scope(tmp_path, whose):
    a, _ = devices = connect(tmp_path, 2)
    for handle in (a.scoped("alice"), a.scoped("bob"), a):
        handle.import_chats(exported(tmp_path, "Food", "I am vegetarian."))
    settle(devices)
    before = {path: data for path, data in contents(a.path).items() if b"am vegetarian" in data}
    kept = {path: data for path, data in before.items() if (b"scope: alice" not in data if whose else b"scope" in data)}
    report = a.erase(next(each.id for each in a.memories() if each.scope == whose))
    assert "outside its scope" in report.notices[0] and "NOT erased" not in " ".join(report.notices)
    settle(devices)
    assert (len(before), len(kept)) == (6, 4)
    for vault in devices:
        assert {path: data for path, data in contents(vault.path).items() if b"am vegetarian" in data} == kept


def test_a_name_that_outlives_its_memory_is_pointed_out(vault, tmp_path):
    vault.import_chats(exported(tmp_path, "Dog Zurbagan", "My dog is called Zurbagan.", "Zurbagan is a nice name!"))
    (memory,) = vault.memories()
    vault.forget(memory.id)
    assert not vault.recall("Zurbagan")
    notices = " ".join(vault.erase(memory.id).notices)
    assert "stays in chats/" in notices and "erase --text Zurbagan" in notices and "no trace" not in notices
    assert "dry run" in cli(vault.path, "erase", "--text", "Zurbagan", "--dry-run").stdout
    vault.erase(text="Zurbagan")
    assert b"zurbagan" not in everything(vault.path)


def test_a_remote_on_disk_comes_with_the_command_that_cleans_it(tmp_path):
    (a,) = connect(tmp_path, 1)
    memory = a.remember("The shed is called zarnoq7731")
    a.sync(), a.erase(memory.id)
    _, _, folder, *command = shlex.split(re.search("`(git .*)`", " ".join(a.sync().notices))[1])
    assert b"zarnoq7731" in everything(tmp_path / "remote.git")
    git(folder, *command)
    assert b"zarnoq7731" not in everything(tmp_path / "remote.git")
