"""The same words again: a second event, or a correction."""

import pytest
from support import texts, write

MIGRAINE = "I had a migraine"


def two_files(root, first, second):
    """As two devices leave them, a day apart."""
    for id, day, (text, more) in (("a", "2026-02-27", first), ("b", "2026-02-28", second)):
        write(root, {f"memory/{id}.md": f"---\nid: {id}\nlayer: long\ncreated: {day}\n{more}\n---\n{text}\n"})


@pytest.mark.parametrize("kind", ["episodic", "semantic"])
@pytest.mark.parametrize("dates", [("2026-02-20", "2026-03-01"), ("2026-03-01T08:00", "2026-03-01T20:00")])
def test_the_same_words_with_two_dates_are_two_events(vault, kind, dates):
    ids = [vault.remember(MIGRAINE, kind=kind, valid_from=day).id for day in (*dates, *dates)]
    assert ids[:2] == ids[2:]
    assert vault.dream().changes == []
    assert len(vault.memories(status="current")) == 2


def test_an_event_with_no_date_is_of_the_day_it_was_said(on):
    first = on("2026-03-02").remember(MIGRAINE, kind="episodic", valid_from="2026-03-02")
    assert on("2026-03-02").remember(MIGRAINE, kind="episodic").id == first.id
    assert on("2026-03-09").remember(MIGRAINE, kind="episodic").id != first.id
    assert on("2026-03-09").dream().changes == []


@pytest.mark.parametrize("dates", [("2024-01-01", None), (None, "2024-01-01"), ("2026-09-01", None)])
def test_a_lasting_fact_is_one_with_or_without_its_date(on, dates):
    on("2026-03-02").remember("I live in Porto", valid_from=dates[0])
    again = on("2026-03-09").remember("I live in Porto", valid_from=dates[1])
    assert (len(on("2026-03-09").memories()), f"{again.valid_from:%F}") == (1, dates[0] or dates[1])


def test_a_dream_does_not_join_two_events_through_one_with_no_date(vault, root):
    two_files(root, (MIGRAINE, "valid_from: 2026-01-05"), (MIGRAINE, "valid_from: 2026-01-20"))
    write(root, {"memory/c.md": f"---\nid: c\nlayer: long\ncreated: 2026-02-01\n---\n{MIGRAINE}\n"})
    vault.dream()
    assert sorted(each.valid_from.day for each in vault.memories()) == [5, 20]


WORDINGS = [
    ("The branch is Main", "The branch is main", "The branch is main"),
    ("the branch is Main", "the branch is main", "the branch is main"),
    ("i live in porto", "I live in Porto.", "I live in Porto."),
    ("Die Variable heißt DEBUG", "Die Variable heißt debug", "Die Variable heißt debug"),
    ("[[Boat]] is on branch Main", "Boat is on branch main", "[[Boat]] is on branch main"),
    ("I live in Porto", "i live in porto", "I live in Porto"),
    ("I live in Porto", "I LIVE IN PORTO", "I live in Porto"),
    ("Ana met Bo. They sail.", "ana met Bo. they sail", "Ana met Bo. They sail."),
]


@pytest.mark.parametrize(("first", "second", "kept"), WORDINGS)
def test_a_repeat_corrects_letter_case_unless_it_is_careless(vault, first, second, kept):
    assert vault.remember(first).id == vault.remember(second).id
    assert texts(vault.memories()) == [kept]


@pytest.mark.parametrize(("first", "second", "kept"), WORDINGS)
def test_a_merge_corrects_letter_case_as_a_repeat_does(vault, root, first, second, kept):
    two_files(root, (first, ""), (second, ""))
    vault.dream()
    assert texts(vault.memories()) == [kept]


def test_a_chat_drops_a_capital_only_when_asked_to_remember(vault):
    vault.remember("I live in Porto.")
    vault.remember("The default branch is Main.")
    for said in ("i live in porto", "Remember that the default branch is main."):
        assert vault.capture([{"role": "user", "content": said}])
    assert set(texts(vault.memories())) == {"I live in Porto.", "The default branch is main."}


@pytest.mark.parametrize(("layer", "status"), [("long", "current"), (None, "current"), ("medium", "expired")])
def test_said_again_as_long_a_memory_loses_its_end(on, layer, status):
    id = on("2026-03-02").remember("The berth is ours", expires="2026-03-10").id
    on("2026-03-03").remember("The berth is ours", layer=layer)
    assert on("2026-03-11").get(id).status == status


@pytest.mark.parametrize(("first", "second", "ends"), [("2026-09-01", "", None), ("2026-09-01", "2026-05-01", 5)])
def test_a_merge_takes_the_later_word_on_the_end(vault, root, first, second, ends):
    two_files(root, ("The berth is ours", f"expires: {first}"), ("The berth is ours", f"expires: {second}"))
    vault.dream()
    assert [each.expires and each.expires.month for each in vault.memories()] == [ends]


def test_a_repeat_corrects_only_what_it_names(vault):
    vault.remember("Reef early", pinned=True)
    assert vault.remember("Reef early", kind="procedural").kind == "procedural"
    again = vault.remember("Reef early")
    assert (again.kind, again.pinned) == ("procedural", True)
    assert vault.remember("Reef early", expires="2026-05-01").ends.month == 5
