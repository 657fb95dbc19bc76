"""When a change is certain, and that the fact before it stays behind."""

import pytest
from support import texts, write

PORTO, GHENT = "I live in Porto", "I moved to Ghent"
SKODA, VOLVO = "I drive a Skoda", "I bought a Volvo"
CHAT = "**User:** Hello there.\n\n**Assistant:** Hello.\n"


def status_after(on, way, old, new):
    """Of a port, once another was said."""
    first = on("2026-03-02").remember("The port is 5432", **old)
    vault = on("2026-03-03")
    if way == "remember":
        vault.remember("The port is 6379", **new)
    else:
        second = vault.remember("Gulls nest here", **new)
        if way == "update":
            vault.update(second.id, "The port is 6379")
        else:
            file = vault.path / second.path
            file.write_text(file.read_text().replace("Gulls nest here", "The port is 6379"))
    vault.dream()
    return vault.get(first.id).status


@pytest.mark.parametrize("way", ["remember", "update", "dream"])
@pytest.mark.parametrize(
    ("key", "old", "new"),
    [
        ("tags", "postgres", "redis"),
        ("tags", "db, postgres", "db, redis"),
        ("about", ["Shop", "Postgres"], ["Shop", "Redis"]),
        ("about", "[[Work/Or]]", "[[Home/Or]]"),
        ("source", "[[Postgres]]", "[[Redis]]"),
        ("source", "[[Setup#Postgres]]", "[[Setup#Redis]]"),
        ("source", "[[2026-03-02 Postgres call]]", "[[2026-03-03 Redis call]]"),
        ("source", "app:db.toml", "app:cache.toml"),
    ],
)
def test_other_tags_subjects_or_sources_only_dispute(on, way, key, old, new):
    assert status_after(on, way, {key: old}, {key: new}) == "disputed"


@pytest.mark.parametrize(
    ("key", "old", "new"),
    [
        ("tags", "Postgres", "postgres"),
        ("tags", "postgres", None),
        ("about", "[[Tools/Postgres]]", "postgres"),
        ("source", "[[Setup]]", "Notes/Setup.md"),
        ("source", "[[Daily/2026-03-02#Morning]]", "[[2026-03-03 Tuesday]]"),
        ("source", "[[2026-03-02 Standup]]", "[[2026-03-03 Standup]]"),
        ("source", "[[One chat]]", "[[Another]]"),
        ("source", "[[One chat]]", "[[2026-03-03]]"),
    ],
)
def test_the_same_voice_on_another_day_replaces(on, root, key, old, new):
    write(root, {"One chat.md": CHAT, "Another.md": CHAT})
    assert status_after(on, "remember", {key: old}, {key: new}) == "superseded"


def test_two_conversations_are_one_source(on):
    for day, said in (("2026-03-02", PORTO), ("2026-03-03", GHENT)):
        on(day).capture([{"role": "user", "content": said}], source=f"Chat about {said}")
    assert texts(on("2026-03-03").recall("where do I live")) == [f"{GHENT}."]


@pytest.mark.parametrize("old", [{}, {"layer": "medium", "pinned": True}])
def test_what_disputes_a_lasting_fact_lasts(on, old):
    on("2026-03-02").remember(SKODA, **old)
    on("2026-03-03").remember(VOLVO, layer="medium")
    vault = on("2026-06-01")
    vault.dream()
    assert [(hit.text, hit.status) for hit in vault.recall("drive")] == [(VOLVO, "current"), (SKODA, "disputed")]


@pytest.mark.parametrize(
    ("given", "ending"),
    [
        ({"expires": "2026-04-01"}, lambda vault, new: None),
        ({"layer": "medium", "expires": "2026-09-01"}, lambda vault, new: vault.close()),
        ({}, lambda vault, new: vault.update(new.id, valid_until="2026-04-01")),
        ({}, lambda vault, new: vault.update(new.id, layer="short")),
        ({}, lambda vault, new: vault.remember("The car is sold", supersedes=new.id, expires="2026-04-01")),
    ],
)
def test_an_old_fact_does_not_return_when_the_newer_ends(on, given, ending):
    old = on("2026-03-02").scoped("car").remember(SKODA)
    task = on("2026-03-03").scoped("car")
    ending(task, task.remember(VOLVO, **given))
    vault = on("2026-06-01")
    vault.dream()
    assert vault.get(old.id).status in ("disputed", "stale")
    assert any(old.id in finding.ids for finding in vault.review())
    vault.confirm(old.id)
    assert (vault.dream().changes, vault.get(old.id).status) == ([], "current")


def test_a_promotion_takes_along_what_disputes_it(on):
    for day in ("2026-03-02", "2026-03-03"):
        old = on(day).remember(SKODA, layer="medium")
    on("2026-03-04T09:00").confirm(old.id)
    new = on("2026-03-04T10:00").remember(VOLVO, layer="medium")
    on("2026-06-01").dream()
    assert [on("2026-06-01").get(each.id).status for each in (old, new)] == ["disputed", "current"]


@pytest.mark.parametrize(("folder", "mark"), [("memory", "disputed_by: [new]"), ("memory/archive", "")])
def test_a_medium_memory_that_was_left_against_a_long_one_is_made_to_last(on, root, folder, mark):
    write(
        root,
        {
            "memory/old.md": f"---\nid: old\nlayer: long\ncreated: 2026-01-01\n{mark}\n---\n{SKODA}\n",
            f"{folder}/new.md": f"---\nid: new\nlayer: medium\ncreated: 2026-02-01\n---\n{VOLVO}\n",
        },
    )
    vault = on("2026-06-01")
    vault.dream()
    assert [(hit.id, hit.status) for hit in vault.recall("drive")] == [("new", "current"), ("old", "disputed")]
    assert vault.dream().changes == []
