"""A source is one note."""

import pytest
from support import texts, write

from vaultmem import VaultError

WORK, HOME = "The standup is at nine", "The boiler is new"


@pytest.fixture
def two(no_model, vault, root):
    write(root, {"Work/Notes.md": WORK, "Home/Notes.md": HOME, "Homework/Notes.md": "Sums"})
    vault.remember(WORK, source="[[Work/Notes#Times|mine]]")
    vault.remember(HOME, source="Home/Notes.md")
    return vault


@pytest.mark.parametrize("is_gone", [False, True])
@pytest.mark.parametrize(
    "source", ["Work/Notes.md", "work/notes", "[[Work/Notes]]", "./Work/Notes.md", "Work\\Notes.md", "Work/"]
)
def test_a_path_means_one_note(two, root, source, is_gone):
    if is_gone:
        (root / "Work/Notes.md").unlink()
    two.undo(source=source)
    assert texts(two.memories()) == [HOME]


@pytest.mark.parametrize("source", ["Notes", "Notes.md", "[[notes]]"])
def test_a_name_that_several_notes_have_lists_them(two, source):
    with pytest.raises(VaultError, match=r"Home/Notes\.md, Homework/Notes\.md, Work/Notes\.md"):
        two.undo(source=source)
    assert len(two.memories()) == 2


def test_a_bare_link_counts_only_where_it_is_plain(two, root):
    write(root, {"Work/Plan.md": "Ship in May"})
    two.remember("We ship in May", source="[[Plan]]")
    doubtful = two.remember("Rui has the key", source="[[Notes]]")
    assert doubtful.id in two.undo(source="Work/Notes.md").notices[0]
    with pytest.raises(VaultError, match="Nothing came from"):
        two.undo(source="Home/Plan.md")
    two.undo(source="Work/Plan.md")
    assert sorted(texts(two.memories())) == [doubtful.text, HOME]


def test_a_note_at_the_top_is_not_its_namesakes(two, root):
    write(root, {"Notes.md": "Top"})
    two.remember("Rui has the key", source="[[Notes]]")
    two.undo(source="Notes.md")
    assert sorted(texts(two.memories())) == [HOME, WORK]


def test_an_agent_is_not_told_of_a_private_namesake(no_model, vault, root):
    write(root, {"Work/Notes.md": WORK, "Home/Notes.md": HOME, "Therapy/Notes.md": "---\nprivate: true\n---\nx"})
    with pytest.raises(VaultError, match=r"mean Home/Notes\.md, Work/Notes\.md\. Give"):
        vault.for_agent("helper").undo(source="Notes")


def test_review_keeps_to_one_note(two, root):
    write(root, {"Work/Notes.md": "Gone", "Home/Notes.md": "Gone"})
    assert [texts(finding.memories) for finding in two.review(source="Home/Notes.md")] == [[HOME]]
