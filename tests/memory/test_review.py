"""Every kind of finding, and every choice."""

import pytest
from support import git, texts, write

from vaultmem import Vault, VaultError

CONFLICT = ("I live in Porto", "I live in Ghent")
DUPLICATE = ("Ana prefers window seats", "Ana really prefers a window seat")


@pytest.mark.parametrize(
    ("kind", "facts", "choice", "kept"),
    [
        (kind, facts, choice, kept)
        for kind, facts in (("conflict", CONFLICT), ("duplicate", DUPLICATE))
        for choice, kept in (("older", facts[:1]), ("newer", facts[1:]), ("both", facts))
    ],
)
def test_a_pair_is_asked_once_on_any_device(on, root, tmp_path, kind, facts, choice, kept):
    ids = [on("2026-03-01").remember(facts[0], pinned=True).id, on("2026-03-02").remember(facts[1]).id]
    vault = on("2026-03-03")
    (finding,) = vault.review()
    assert (finding.kind, finding.ids, finding.choices) == (kind, ids, ["newer", "older", "both"])
    assert vault.resolve(finding.id, choice).commit
    git(tmp_path, "clone", "-q", root, "clone")
    for device in (vault, Vault(tmp_path / "clone", now="2026-03-04")):
        assert (device.dream().changes, device.review()) == ([], [])
        assert set(texts(device.memories(status="current"))) == set(kept)


@pytest.mark.parametrize(
    ("kind", "typed", "choice", "status"),
    [
        ("stale", "created: 2024-01-01", "confirm", "current"),
        ("stale", "created: 2024-01-01", "retire", "expired"),
        ("stale", "created: 2024-01-01", "forget", None),
        ("proposed", "proposed: true", "keep", "current"),
        ("proposed", "proposed: true", "forget", None),
        ("source", 'source: "[[Nowhere]]"', "ignore", "current"),
        ("source", 'source: "[[Nowhere]]"', "unlink", "current"),
        ("source", 'source: "[[Nowhere]]"', "forget", None),
    ],
)
def test_a_finding_about_one_memory(vault, root, kind, typed, choice, status):
    write(root, {"memory/oar.md": f"---\nid: oar\nlayer: long\n{typed}\n---\nI work at the oar factory\n"})
    (finding,) = vault.review()
    assert (finding.kind, finding.ids) == (kind, ["oar"])
    assert vault.review(kind=kind) == [finding]
    vault.resolve(finding.id, choice)
    assert [memory.status for memory in vault.memories()] == ([status] if status else [])
    assert vault.review() == []


def test_a_wrong_choice_or_finding_is_named(vault):
    vault.remember("The oar is ash", source="[[Nowhere]]")
    with pytest.raises(VaultError, match="Did you mean 'ignore'"):
        vault.resolve(vault.review()[0].id, "ignor")
    with pytest.raises(VaultError, match="No open finding"):
        vault.resolve("nothing", "keep")
    with pytest.raises(VaultError, match="no kind of finding"):
        vault.review(kind="odd")


def test_a_decision_outlasts_a_twin_from_another_device(on, root):
    on("2026-03-01").remember(CONFLICT[0], pinned=True)
    vault = on("2026-03-02")
    vault.remember(CONFLICT[1])
    vault.resolve(vault.review()[0].id, "both")
    write(root, {"memory/twin.md": f"---\nid: twin\nlayer: long\ncreated: 2026-03-03\n---\n{CONFLICT[1]}\n"})
    on("2026-03-04").dream()
    assert [memory.status for memory in on("2026-03-04").memories()] == ["current", "current"]


ALIKE = [
    ("The staging database runs on Postgres", "Our staging database currently runs on Postgres"),
    ("Rui reviews every grant report before sending", "Rui always reviews grant reports before sending them"),
    ("My favourite colour is dark green", "My favorite colour is dark green, really"),
    ("Priya cycles to the harbour office", "Usually Priya cycles to the harbour office downtown"),
]
UNLIKE = [
    *("Take 10 mg of lisinopril at breakfast", "Take 20 mg of lisinopril at breakfast"),
    *("Sam is allergic to peanuts", "Sam is not allergic to peanuts"),
    *("Alice owes Bob fifty dollars", "Bob owes Alice fifty dollars"),
    *("Maria plays the cello", "Mario plays the cello"),
    *("Call Jo before the launch", "Call Jo after the launch"),
    *("He rows on the lake", "She rows on the lake"),
]


@pytest.mark.parametrize("model", ["real_model", "no_model"])
def test_near_duplicates(request, on, model):
    request.getfixturevalue(model)
    with on("2026-03-02").batch() as vault:
        for text in [*(text for pair in ALIKE for text in pair), *UNLIKE]:
            vault.remember(text)
        vault.scoped("bo").remember(ALIKE[0][1])
    found = {frozenset(texts(finding.memories)) for finding in vault.review(kind="duplicate")}
    assert found == set(map(frozenset, ALIKE))
