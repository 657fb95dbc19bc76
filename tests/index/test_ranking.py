import pytest
from support import cli, needs_shared_data, paths, texts, unpack_vault, write

from vaultmem import Vault


def dated(day, text):
    return f"---\ncreated: {day}\n---\n{text}\n"


def test_a_title_or_alias_beats_mentions(root):
    notes = {f"{n}.md": "Tide tables, more tide tables and a THT." for n in range(5)}
    write(root, notes | {"Tide tables.md": "---\naliases: [THT]\n---\nHigh water comes twice a day."})
    assert [Vault(root).recall(query)[0].path for query in ("tide tables", "THT")] == ["Tide tables.md"] * 2


def test_days_in_the_query_meet_days_in_the_passage(root):
    notes = {
        "a.md": dated("2026-03-10", "Dinner at the harbour."),
        "b.md": dated("2026-07-19", "Dinner at the station."),
        "c.md": dated("2026-06-20", "Dinner at the castle, back on 2 January."),
    }
    write(root, notes)
    vault = Vault(root, now="2026-08-02")
    asked = ["dinner last March", "dinner two weeks ago", "dinner in January"]
    assert [vault.recall(query)[0].path for query in asked] == ["a.md", "b.md", "c.md"]


def test_the_newer_of_two_statements_comes_first(root):
    write(
        root, {"a.md": dated("2024-01-01", "The gate code is 12."), "b.md": dated("2026-01-01", "The gate code is 47.")}
    )
    assert Vault(root).recall("what is the gate code now")[0].path == "b.md"


def test_a_named_speaker_and_i_choose_the_turn(root):
    chat = "Ana: I adore kayaks.\n\nBen: Fine weather.\n\nAna: Indeed.\n\nBen: I adore kayaks too."
    write(root, {"a.md": chat, "b.md": "user: I parked on level three.\n\nassistant: You parked on level three."})
    vault = Vault(root)
    assert [vault.recall(f"what does {name} adore")[0].text[:3] for name in ("Ana", "Ben")] == ["Ana", "Ben"]
    assert vault.recall("where have I parked")[0].text.startswith("user:")


def test_one_note_does_not_fill_the_list(root):
    write(root, {"long.md": "The mooring rope is worn.\n\n" * 8, "short.md": "The mooring rope is new."})
    assert "short.md" in paths(Vault(root).recall("mooring rope", k=3))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("buy", "I bought a tent."),
        ("favorite color", "My favourite colour."),
        ("email", "Send an e-mail."),
        ("quilwort", "A quillwort."),
    ],
)
def test_other_forms_of_a_word_are_found(no_model, root, query, text):
    write(root, {"a.md": text, "b.md": "Nothing of the kind."})
    assert texts(Vault(root).recall(query)) == [text]


def test_meaning_finds_what_shares_no_word_and_nonsense_finds_nothing(real_model, root):
    write(
        root, {"a.md": "The puppy chewed my slippers.", "b.md": "Invoices are due monthly.", "c.md": "Rain all week."}
    )
    vault = Vault(root)
    assert vault.recall("dog")[0].path == "a.md"
    assert vault.recall("qqqzzz") == []


def test_the_shares_add_up_to_the_score(sample):
    for hit in sample.recall("compute cluster quota in March", history=True):
        assert sum(hit.signals.values()) == pytest.approx(hit.score, abs=0.02)
    assert "note keywords +" in cli(sample.path, "recall", "quota", "--explain").stdout


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "query", "expected"),
    [
        ("kepano", "movie directed by Ridley Scott", "Blade Runner"),
        ("garden-en", "how do replicas merge without conflicts", "CRDT"),
        ("garden-zh", "什么是卡片盒笔记法", "卡片盒"),
    ],
)
def test_real_vaults_answer(real_model, tmp_path, name, query, expected):
    hits = Vault(unpack_vault(name, tmp_path)).recall(query, k=5)
    assert any(expected in hit.path for hit in hits), paths(hits)


def test_a_memory_about_somebody_comes_before_their_own_note(sample):
    memory = sample.remember("Mei Lin takes her coffee without sugar.", about="Mei Lin Teo")
    assert sample.recall("how does Mei Lin like her coffee")[0].path == memory.path


def test_a_note_that_the_best_hit_links_draws_near(root):
    notes = {
        "Log.md": "The impeller failed, so I rang [[North yard]].",
        "North yard.md": "Opens at 8.",
        "South yard.md": "Opens at 8.",
    }
    write(root, notes)
    hits = Vault(root).recall("which yard did I ring when the impeller failed")
    assert paths(hits) == list(notes)
    assert hits[1].signals["linked"] > 0


def test_a_definition_comes_before_passages_that_only_point_to_it(root):
    notes = {
        "CRDT.md": "![[crdt-cover.jpg]]\n\nSee: [[CRDT papers]]\n\nA data type whose replicas merge.",
        "a.md": "See [[CRDT]]",
    }
    write(root, notes)
    assert Vault(root).recall("what is a CRDT")[0].text == "A data type whose replicas merge."


def test_prose_in_a_broken_block_of_properties_is_found(root):
    write(root, {"a.md": "---\nNote: buy rope today\nand parsnips\n---\nThe rest."})
    assert "parsnips" in Vault(root).recall("parsnips")[0].text
