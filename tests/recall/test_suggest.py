from support import cli_json, paths, write

from vaultmem import Vault

NOTES = {
    "Sky view factor.md": "---\naliases: [SVF]\n---\nHow much sky a street sees.",
    "Time.md": "What clocks measure.",
    "Sourdough.md": "Feed the starter with rye flour.",
    "卡片笔记.md": "一种写作方法。",
    "Parser bug.md": "The crash was in `src/ingest/parser.py`, on empty rows.",
    **{f"Day {n}.md": f"There was no time for lunch on day {n}." for n in range(20)},
}


def test_named_notes_come_with_their_reason_one_hit_each(root):
    write(root, NOTES)
    hits = Vault(root).suggest("Narrow lanes have low sky view factors, all the time. 我用卡片笔记写作。")
    assert set(paths(hits[:2])) == {"Sky view factor.md", "卡片笔记.md"}
    assert "names it" in hits[0].reason
    assert len(set(paths(hits))) == len(hits)
    assert "Sourdough.md" not in paths(hits)


def test_an_alias_and_the_words_that_links_show_name_a_note(root):
    write(root, NOTES | {"Baking.md": "I keep a [[Sourdough|wild leaven]]."})
    vault = Vault(root)
    assert paths(vault.suggest("We measured the SVF."))[0] == "Sky view factor.md"
    assert "Sourdough.md" in paths(vault.suggest("Bread needs a wild leaven."))


def test_a_diff_finds_what_cites_its_files(vault):
    write(vault.path, NOTES)
    memory = vault.remember("Keep the reader streaming.", source="pipeline:src/ingest/parser.py#L3-L9")
    hits = vault.suggest("--- a/src/ingest/parser.py\n+++ b/src/ingest/parser.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n")
    assert set(paths(hits)) == {"Parser bug.md", memory.path}
    assert {hit.reason for hit in hits} == {"it cites src/ingest/parser.py"}


def test_the_file_itself_and_its_links_are_left_out(root):
    write(root, NOTES | {"Draft.md": "On [[Sourdough]], sourdough and the sky view factor."})
    found = [hit["path"] for hit in cli_json(root, "suggest", root / "Draft.md")]
    assert found[0] == "Sky view factor.md"
    assert not {"Draft.md", "Sourdough.md"} & set(found)


def test_meaning_alone_is_enough_and_nothing_is_forced(real_model, sample):
    hits = sample.suggest("Stone walls give back the heat of the day after dark, so the old town never cools down.")
    assert "Research/Urban heat island.md" in paths(hits)
    assert sample.suggest("Purée the quince, then fold in mascarpone.") == []


def test_scope_and_privacy_hold(root):
    write(root, {"Quillwort.md": "---\nprivate: true\n---\nA plant.", "Isoetes.md": "---\nscope: bob\n---\nA genus."})
    vault = Vault(root)
    assert len(vault.suggest("Quillwort is Isoetes.")) == 2
    assert vault.scoped("alice").suggest("Quillwort is Isoetes.") == []
    assert vault.suggest("") == []
