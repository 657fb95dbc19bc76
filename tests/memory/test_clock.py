"""What a wrong clock did heals when the clock does."""

import pytest
from support import contents, git, texts

from vaultmem import Vault

TRIP = "You are going to Singapore in July"
PORTO, GHENT, LYON = "I live in Porto", "I live in Ghent", "I live in Lyon"
AHEAD = ["2026-03-03T13:00", "2026-03-05", "2026-05-01", "2027-03-03", "2037-01-01"]


def homes(vault):
    return texts(vault.recall("where do I live"))


def test_one_write_after_a_leap_ages_nothing(on):
    said = [on("2026-03-02").remember(TRIP), on("2026-03-02").remember("Fixing the pump", layer="short")]
    on("2037-01-01").remember("The boat is blue")
    assert [on("2026-03-02T13:00").get(each.id) for each in said] == said


def test_a_leap_that_was_real_is_caught_up_with_the_next_day(on, root):
    on("2026-03-02").remember("Fixing the pump", layer="short")
    trip = on("2026-03-02").remember(TRIP)
    on("2028-01-01").remember("The boat is blue")
    on("2028-01-02").remember("The mast is carbon")
    assert on("2028-01-02").get(trip.id).original == TRIP
    assert not list(root.glob("memory/short/*.md"))


@pytest.mark.parametrize("days", [["2026-09-01"], ["2037-01-01"], ["2026-04-20", "2037-01-01", "2037-01-02"]])
def test_an_early_dream_is_taken_back(on, root, days):
    vault = on("2026-03-02")
    vault.remember(TRIP)
    vault.remember("I am flying to Rome on 10 April. I will visit Oslo on 5 June.", layer="medium")
    vault.remember("The gate code changes", expires="2026-08-01")
    vault.remember("The pump leaks", layer="medium")
    before = contents(root)
    for day in days:
        on(day).dream()
    aged = contents(root)
    assert aged != before
    on("2026-03-03").recall("Singapore")
    assert contents(root) == aged
    assert {change.action for change in on("2026-03-03").dream().changes} == {"heal"}
    assert contents(root) == before
    assert on("2026-03-03").dream().changes == []
    on("2026-08-02").dream()
    assert "You went to Singapore in July 2026" in texts(on("2026-08-02").memories())


def test_only_the_plan_that_still_lies_ahead_is_a_plan_again(on):
    id = on("2026-03-02").remember("I am flying to Rome on 10 April. I will visit Oslo on 5 June.").id
    on("2037-01-01").dream()
    on("2026-05-01").dream()
    assert on("2026-05-01").get(id).text == "I flew to Rome on 10 April 2026. I will visit Oslo on 5 June."


@pytest.mark.parametrize("wrong", AHEAD)
def test_what_was_said_last_is_the_newer(on, wrong):
    on("2026-03-02").remember(PORTO)
    on(wrong).confirm(on(wrong).remember(GHENT).id)
    vault = on("2026-03-03")
    vault.remember("The boat is blue")
    assert homes(vault)[0] == GHENT
    assert PORTO not in homes(vault)
    vault.remember(LYON)
    for day in ("2026-03-03", "2026-06-01", "2038-01-01"):
        on(day).dream()
        assert [each.text for each in on(day).memories() if each.holds and "live" in each.text] == [LYON]


@pytest.mark.parametrize("wrong", AHEAD)
@pytest.mark.parametrize("time", ["2026-03-03T11:59", "2026-03-03T12:01"])
def test_a_captured_message_is_newer_too_and_an_old_one_is_not_heard_again(on, wrong, time):
    early = [{"role": "user", "content": PORTO, "time": wrong}]
    on(wrong).capture(early)
    on("2026-03-03").capture([{"role": "user", "content": GHENT, "time": time}])
    on("2026-03-03").capture(early)
    assert homes(on("2026-03-03")) == [f"{GHENT}."]


def test_a_short_memory_from_the_future_ends_and_keeps_its_order(on):
    on("2037-01-01T10:00").remember("Buy milk", layer="short")
    on("2037-01-01T11:00").remember("Call Bo", layer="short")
    on("2026-03-03").remember("Water the fern", layer="short")
    assert texts(on("2026-03-03").memories(status="current")) == ["Water the fern", "Call Bo", "Buy milk"]
    assert on("2026-03-05").memories(status="current") == []


def test_a_task_that_was_closed_in_the_future_is_closed(on):
    id = on("2026-03-02").scoped("task").remember("Met the tutor", kind="episodic").id
    on("2026-03-20").close("task")
    on("2026-03-03").dream()
    assert on("2026-03-03").get(id).status == "expired"


def test_a_day_that_never_was_does_not_count_towards_promotion(on):
    id = on("2026-03-02").remember("The oar is ash", layer="medium").id
    on("2026-03-03").confirm(id)
    on("2037-01-01").confirm(id)
    on("2037-01-01").dream()
    on("2026-03-03T13:00").dream()
    assert (on("2026-03-04").get(id).layer, on("2026-06-01").get(id).status) == ("medium", "expired")


def test_a_request_counts_after_a_forgetting_in_the_future(on):
    id = on("2026-03-02").remember("My bike is a Brompton.").id
    on("2037-01-01").forget(id)
    asked = {"role": "user", "content": "Remember that my bike is a Brompton.", "time": "2026-03-03T11:59"}
    assert texts(on("2026-03-03").capture([asked])) == ["My bike is a Brompton."]


def test_a_change_that_honestly_lies_ahead_is_left_alone(on):
    old = on("2026-03-02").remember(PORTO)
    on("2026-03-03").remember(GHENT, valid_from="2027-02-01")
    on("2037-01-01").dream()
    assert on("2026-03-04").dream().changes == []
    assert [on(day).get(old.id).status for day in ("2027-01-31", "2027-02-01")] == ["current", "superseded"]


@pytest.mark.parametrize("wrong", ["1980-01-01", "2025-03-01", "2026-02-15", "2026-03-02T11:00"])
def test_a_clock_that_is_behind_costs_no_memory_its_dates(on, wrong):
    on("2026-01-10").remember(PORTO)
    on("2026-03-02").remember(GHENT)
    on("2026-03-02").remember("Fixing the pump", layer="short")
    before = on("2026-03-02").memories()
    on(wrong).remember("The boat is blue")
    vault = on("2026-03-02T13:00")
    vault.dream()
    assert [vault.get(each.id) for each in before] == before


def test_times_stay_moved_once_the_clock_has_walked_on(on):
    id = on("2027-03-02").remember("The oar is ash").id
    on("2026-03-02").dream()
    on("2026-09-01").remember("The boat is blue")
    on("2027-03-03").dream()
    assert on("2027-03-03").get(id).created.year == 2026
    assert not (on("2027-03-03").path / ".vaultmem/ledger").exists()


@pytest.fixture
def devices(on, root, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    git(root, "remote", "add", "origin", tmp_path / "remote.git")
    on("2026-03-02").remember(TRIP)
    on("2026-03-02").sync()
    Vault.init(tmp_path / "other", now="2026-03-02T12:00", from_url=str(tmp_path / "remote.git"))
    return on, lambda when: Vault(tmp_path / "other", now=when)


def test_another_device_heals_what_a_wrong_clock_sent(devices):
    right, wrong = devices
    right("2026-03-02").remember(PORTO)
    right("2026-03-02").sync()
    wrong("2037-01-01").sync()
    wrong("2037-01-02").remember(GHENT)
    wrong("2037-01-02").sync()
    right("2026-03-03").sync()
    assert set(texts(right("2026-03-03").memories(status="current"))) == {TRIP, GHENT}
    right("2026-03-03").remember(LYON)
    right("2026-03-03").sync()
    wrong("2026-03-04").sync()
    assert set(texts(wrong("2026-03-04").memories(status="current"))) == {TRIP, LYON}


def test_a_misdated_fact_does_not_replace_one_that_it_never_saw(devices):
    right, wrong = devices
    wrong("2037-01-01").remember(PORTO)
    wrong("2037-01-01").sync()
    right("2026-03-03").remember(GHENT)
    vault = right("2026-03-03T13:00")
    vault.sync()
    assert [(hit.text, hit.status) for hit in vault.recall("live", 2)] == [(GHENT, "current"), (PORTO, "disputed")]
