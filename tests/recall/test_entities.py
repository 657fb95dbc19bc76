import pytest
from support import cli, paths, texts, write

from vaultmem import Vault, VaultError


def test_a_card_gathers_everything_and_cites_its_lines(sample):
    card = sample.about("Ana Reis")
    assert card.path == "People/Ana Reis.md"
    assert "Ana Reis is allergic to shellfish." in texts(card.facts)
    assert any("limit the paper to nights, because" in text for text in texts(card.decisions))
    assert any("piano tuner" in text for text in texts(card.promises))
    assert all(text.startswith("- [ ]") for text in texts(card.promises))
    assert card.questions
    assert [hit.date for hit in card.mentions] == sorted((hit.date for hit in card.mentions), reverse=True)
    assert "Sombra" in [neighbour.name for neighbour in card.neighbours]
    for hit in card.facts + card.decisions + card.promises + card.questions + card.mentions:
        assert hit.text.split("\n")[0] in (sample.path / hit.path).read_text("utf-8").split("\n")[hit.line - 1]


@pytest.mark.parametrize(
    "name", ["ana reis", "Ana", "Dr Reis", "[[Ana Reis]]", "Anna Reis", "Ana Ries", "People/Ana Reis"]
)
def test_any_spelling_of_a_name_finds_it(sample, name):
    assert sample.about(name).path == "People/Ana Reis.md"


def test_an_ambiguous_name_lists_the_candidates(sample):
    card = sample.about("Daniel")
    assert (card.candidates, card.facts, card.mentions) == (["Daniel Brandt", "Daniel Okoro"], [], [])
    assert "Daniel Okoro" in cli(sample.path, "about", "Daniel").stdout


def test_unlinked_and_misspelt_mentions_count_and_lookalikes_do_not(root):
    notes = {
        "Marta Lindqvist.md": "A harbour pilot.",
        "a.md": "Lunch with Marta.",
        "b.md": "Called Marta Lindquist about the tide.",
        "c.md": "Martha bought a banana in Malta.",
        "d.md": "See [[Marta Lindqvist|the pilot]].",
    }
    write(root, notes)
    assert sorted(paths(Vault(root).about("Marta Lindqvist").mentions)) == ["a.md", "b.md", "d.md"]
    write(root, {"Marta Silva.md": "A chemist."})
    assert sorted(paths(Vault(root).about("Marta Lindqvist").mentions)) == ["b.md", "d.md"]


def test_a_name_needs_no_note_and_only_current_facts_show(vault):
    old = vault.remember("Works at Northwind.", about="Priya")
    vault.remember("Works at Contoso.", supersedes=old.id)
    card = vault.about("Priya")
    assert (card.path, texts(card.facts)) == (None, ["Works at Contoso."])
    assert vault.about("Nobody Known").mentions == []
    with pytest.raises(VaultError, match="name"):
        vault.about(" ")


def test_an_agent_gets_no_private_mention(sample):
    assert "Personal/Career doubts.md" in paths(sample.about("Ana").mentions)
    assert "Career doubts" not in repr(vars(sample.for_agent("test").about("Ana")))
    assert sample.for_agent("test").about("Career doubts").path is None


def test_chinese_names(root):
    write(root, {"杭州.md": "一座城市。", "a.md": "我们周五在杭州开会", "b.md": "州长去了余杭"})
    assert paths(Vault(root).about("杭州").mentions) == ["a.md"]


def test_a_first_name_finds_somebody_who_has_no_note(vault):
    write(vault.path, {"Readme.md": "See example.org/refs for more."})
    vault.remember("Ana prefers window seats.", about="Ana Reis")
    vault.remember("Ana plays the oboe.")
    for name in ("Ana", "Ana Reis", "Ana Ries"):
        assert (vault.about(name).name, len(vault.about(name).facts)) == ("Ana Reis", 2)
    assert vault.about("Eva Reis").name == "Eva Reis"


def test_a_summary_is_prose_and_an_emoji_is_no_part_of_a_name(root):
    write(root, {"🧑卢曼.md": "![[cover.jpg]]\n\n德国社会学家。"})
    assert Vault(root).about("卢曼").summary.text == "德国社会学家。"
