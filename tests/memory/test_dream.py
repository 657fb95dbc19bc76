"""The consolidation pass."""

import shutil

import pytest
from support import commit_all, contents, git, texts, write

from vaultmem import Vault
from vaultmem.git.writer import Writer

TRIP = "You are going to Singapore in July"


def note(text, **properties):
    return "".join(["---\n", *(f"{key}: {value}\n" for key, value in properties.items()), f"---\n{text}\n"])


NIGHT = {
    "memory/trip.md": note(TRIP, id="trip", layer="long", created="2026-03-02T09:00+01:00"),
    "memory/rome.md": note("I am flying to Rome tomorrow", id="rome", layer="medium", created="2026-03-02"),
    "memory/tea.md": note("Ana drinks tea", id="tea", layer="medium", created="2026-07-20", source="one"),
    "memory/tea2.md": note("ana drinks tea.", id="tea2", layer="long", created="2026-07-21", source="two", why="Kept"),
    "memory/oar.md": note("The oar is ash", id="oar", layer="medium", created="2026-07-20", days_said=3),
    "memory/porto.md": note("I live in Porto", id="porto", layer="long", created="2026-01-01"),
    "memory/ghent.md": note("I live in Ghent", id="ghent", layer="long", created="2026-02-01T10:30"),
    "memory/acme.md": note("Bo works at Acme", id="acme", layer="long", created="2026-01-01", pinned="true"),
    "memory/hooli.md": note("Bo works at Hooli", id="hooli", layer="long", created="2026-02-01"),
    "memory/keel.md": note("The keel is lead", id="keel", layer="long", created="2026-02-01", disputed_by="gone"),
    "Boat.md": note("The boat is blue", layer="long"),
    "Diary.md": f"{TRIP}\n",
}
STEPS = {"adopt", "promote", "clear", "archive", "revise", "supersede", "dispute", "merge"}


@pytest.fixture
def night(on, root):
    """A vault in which a dream has one of everything to do."""
    write(root, NIGHT)
    git(root, "add", "-A")
    git(root, "-c", "core.hooksPath=/dev/null", "commit", "-qm", "By hand")
    return on("2026-08-02T12:00+00:00")


def test_every_step_in_one_commit(night, root):
    before = git(root, "rev-parse", "HEAD")
    done = night.dream()
    assert {change.action for change in done.changes} == STEPS
    assert (git(root, "rev-parse", "HEAD^"), git(root, "rev-parse", "HEAD")) == (before, done.commit)
    assert git(root, "status", "--porcelain") == ""
    trip, rome, tea, oar = map(night.get, ["trip", "rome", "tea2", "oar"])
    assert (trip.text, trip.original) == ("You went to Singapore in July 2026", TRIP)
    assert (rome.path, rome.text) == ("memory/archive/rome.md", "I flew to Rome on 3 March 2026")
    assert (tea.id, tea.layer, tea.source, tea.why) == ("tea", "long", ["one", "two"], "Kept")
    assert (oar.layer, oar.why) == ("long", "Confirmed on 3 different days")
    assert [night.get(id).status for id in ("porto", "acme", "keel")] == ["superseded", "disputed", "current"]
    assert (root / "Diary.md").read_text() == NIGHT["Diary.md"]


def test_a_second_run_changes_nothing_with_or_without_the_cache(night, root):
    night.dream()
    before = contents(root)
    assert night.dream().changes == []
    shutil.rmtree(root / ".vaultmem/cache")
    again = Vault(root, now="2026-08-02T12:00+00:00").dream()
    assert (again.changes, again.commit, contents(root)) == ([], None, before)


def test_a_dry_run_shows_what_the_real_one_does(night, root):
    before = contents(root)
    foreseen = night.dream(dry_run=True)
    assert (contents(root), foreseen.commit) == (before, None)
    assert f"-{TRIP}\n+You went to Singapore in July 2026" in foreseen.diff
    assert night.get("trip").text == TRIP
    assert night.dream().changes == foreseen.changes


def test_clones_in_other_zones_write_the_same_bytes(night, root, tmp_path, zone):
    results = []
    for name in ("UTC0", "PST8", "NZT-13"):
        zone(name)
        git(tmp_path, "clone", "-q", root, name)
        assert Vault(tmp_path / name, now="2026-08-02T12:00+00:00").dream().changes
        results.append(contents(tmp_path / name))
    assert results[0] == results[1] == results[2]


def test_a_plan_passes_when_its_day_ends_where_it_was_made(on):
    on("2026-03-02T09:00-08:00").remember(TRIP)
    assert on("2026-08-01T16:00+09:00").dream().changes == []
    assert len(on("2026-08-01T17:00+09:00").dream().changes) == 1


def test_what_was_undone_is_never_done_again(night, root, tmp_path):
    before = contents(root)
    night.dream()
    night.undo()
    assert {path: data for path, data in contents(root).items() if "ledger" not in path} == before
    git(tmp_path, "clone", "-q", root, "clone")
    assert [Vault(folder, now="2026-08-03").dream().changes for folder in (root, tmp_path / "clone")] == [[], []]


def test_the_first_write_of_a_day_dreams(on, root):
    id = on("2026-03-02").remember(TRIP).id
    vault = on("2026-08-02")
    assert vault.recall("Singapore")[0].text == TRIP
    vault.remember("The boat is blue")
    assert vault.get(id).original == TRIP
    write(root, {"memory/later.md": note("The oar is ash", layer="long")})
    commit_all(root)
    vault.remember("The mast is carbon")
    assert [line.split()[1] for line in git(root, "log", "-4", "--format=%s").split("\n")] == [
        "remember",
        "hand",
        "remember",
        "dream",
    ]


def test_an_unasked_dream_spares_a_file_that_is_being_edited(on, root):
    memory = on("2026-03-02").remember(TRIP)
    edited = (root / memory.path).read_text() + "\nPack the adapter.\n"
    write(root, {memory.path: edited})
    on("2026-08-02").remember("The boat is blue")
    assert (root / memory.path).read_text() == edited
    commit_all(root)
    on("2026-08-03").remember("The mast is carbon")
    assert "You went" in (root / memory.path).read_text()


def test_a_line_added_during_a_dream_survives(on, root, monkeypatch):
    memory, apply = on("2026-03-02").remember(TRIP), Writer.apply

    def edit_first(*arguments):
        monkeypatch.setattr(Writer, "apply", apply)
        write(root, {memory.path: (root / memory.path).read_text() + "\nPack the adapter.\n"})
        apply(*arguments)

    monkeypatch.setattr(Writer, "apply", edit_first)
    on("2026-08-02").dream()
    assert on("2026-08-02").get(memory.id).text == "You went to Singapore in July 2026\n\nPack the adapter."


def test_promotion_counts_days_and_not_times(on):
    for when in ("2026-03-02", "2026-03-02T13:00", "2026-03-02T14:00", "2026-03-04"):
        id = on(when).remember("The oar is ash", layer="medium").id
    assert on("2026-03-04").dream().changes == []
    on("2026-03-09").confirm(id)
    on("2026-09-01").dream()
    assert (on("2026-09-01").get(id).status, on("2026-09-01").why(id).why) == (
        "current",
        "Confirmed on 3 different days",
    )


def test_short_memories_are_deleted_also_when_superseded(on, root):
    vault = on("2026-03-02")
    vault.remember("Fixing the mast", supersedes=vault.remember("Fixing the pump", kind="working").id)
    on("2026-03-04").dream()
    assert not list(root.glob("memory/**/*.md"))


def test_a_short_memory_made_long_by_hand_gets_into_git(vault, root):
    memory = vault.remember("Fixing the pump", kind="working")
    write(root, {memory.path: (root / memory.path).read_text().replace("layer: short", "layer: long")})
    vault.dream()
    assert git(root, "ls-files", "memory") == memory.path.replace("short/", "")


@pytest.mark.parametrize("typed", [{}, {"created": "2019-05-05"}, {"id": "201905051200", "created": "2019-05-05"}])
def test_the_lifespan_of_a_note_typed_by_hand_starts_when_it_is_adopted(on, root, typed):
    write(root, {"Boat.md": note("The pump leaks", **typed, layer="Medium")})
    (found,) = on("2026-03-02").memories(status="current")
    assert [change.id for change in on("2026-03-02").dream().changes] == [found.id]
    assert [on(day).get(found.id).status for day in ("2026-03-31", "2026-04-02")] == ["current", "expired"]


def test_outside_our_folder_nothing_is_reworded_merged_moved_or_deleted(on, root):
    files = {f"{layer}.md": note(TRIP, layer=layer, created="2026-03-02") for layer in ("short", "medium", "long")}
    write(root, files)
    on("2026-03-02").dream()
    assert on("2026-12-01").dream().changes == []
    assert {m.path: m.text for m in on("2026-12-01").memories()} == dict.fromkeys(files, TRIP)


def test_a_cancelled_plan_never_happened(on):
    old = on("2026-03-02").remember(TRIP)
    on("2026-04-02").remember("The trip is off", supersedes=old.id)
    on("2026-08-02").dream()
    assert on("2026-08-02").get(old.id).text == TRIP


def test_one_step_may_open_the_way_for_another(on, root):
    doubt = note("The trip is off", id="doubt", layer="medium", created="2026-04-01")
    write(
        root,
        {
            "memory/doubt.md": doubt,
            "memory/trip.md": note(TRIP, id="trip", layer="long", created="2026-03-02", disputed_by="doubt"),
        },
    )
    on("2026-08-02").dream()
    assert on("2026-08-02").dream().changes == []
    assert on("2026-08-02").get("trip").status == "disputed"


def test_memories_that_were_reworded_apart_are_not_merged(vault, root):
    write(
        root,
        {
            f"memory/{id}.md": note(text, id=id, layer="long", original=TRIP)
            for id, text in (("a", "Rain"), ("b", "Sun"))
        },
    )
    vault.dream()
    assert sorted(texts(vault.memories())) == ["Rain", "Sun"]


def test_files_that_cannot_be_edited_stop_nothing(on, root):
    broken = {
        "memory/yaml.md": note(TRIP, layer="long", title="a: b"),
        "memory/bytes.md": note(TRIP, layer="long").encode() + b"\xff",
        "memory/flow.md": "---\n{layer: long, tags: a}\n---\nThe oar is ash\n",
        "memory/id.md": note("The keel is lead", layer="long", id="urn:note 7"),
        "memory/trip copy.md": NIGHT["memory/trip.md"],
        "memory/trip.sync-conflict-20260105-101500-ABCDEFG.md": NIGHT["memory/trip.md"],
    }
    write(root, broken)
    before = contents(root)
    write(
        root,
        {
            "memory/trip.md": NIGHT["memory/trip.md"],
            "memory/far.md": note("Far", layer="medium", id="far", created="9999-12-31"),
        },
    )
    done = on("2026-08-02").dream()
    assert [change.id for change in done.changes] == ["trip"]
    assert "memory/flow.md" in done.notices[0]
    assert before.items() <= contents(root).items()
