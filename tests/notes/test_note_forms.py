"""Notes as people really save them: what is read from them, and what an edit leaves alone."""

import codecs
import json
import os
import unicodedata

import pytest
from support import cli, cli_json, contents, paths, texts, write

from vaultmem import Vault, VaultError

MEMORY = "---\nid: boat1\nlayer: long\ncreated: 2026-01-05\ntags:\n  - boat\n---\nMooring is at pier 4, by the café.\n"
ENCODINGS = {
    "utf-8": b"",
    "utf-8 ": codecs.BOM_UTF8,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
}
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def nfd(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_line_ends_and_byte_order_marks_are_read_and_kept(root, encoding, newline):
    mark = ENCODINGS[encoding]
    write(root, {"Boat.md": mark + MEMORY.replace("\n", newline).encode(encoding.strip())})
    vault = Vault(root, now="2026-02-01")
    [hit] = vault.recall("mooring", tags="boat")
    assert (hit.text, hit.line) == ("Mooring is at pier 4, by the café.", 8)
    assert vault.update("boat1", "Mooring is at pier 5.", why="Moved").tags == ["boat"]
    data = (root / "Boat.md").read_bytes()
    lines = data.removeprefix(mark).decode(encoding.strip()).split(newline)
    assert data.startswith(mark)
    assert lines[:6] == MEMORY.split("\n")[:6]
    assert lines[-3:] == ["---", "Mooring is at pier 5.", ""]
    assert lines.count("---") == 2
    assert not {"\r", "\n"} & set("".join(lines))


@pytest.mark.parametrize(
    "broken", ["created: {{date}}", "title: Plan: phase two", "title: *draft*", "a: [1, 2", "a: 1\n\tb: 2", 'a: "x\0"']
)
def test_a_note_with_broken_properties_is_recalled_named_and_never_rewritten(root, caplog, broken):
    write(root, {"Bad.md": f"---\nlayer: long\n{broken}\n---\nOrder oakum.\n", "Good.md": "Paint the hull."})
    before, vault = contents(root), Vault(root)
    hit = vault.recall("oakum")[0]
    assert hit.text == "Order oakum."
    assert "Bad.md" in caplog.text
    assert "Good.md" not in caplog.text
    vault.dream()
    with pytest.raises(VaultError, match=r"Bad\.md"):
        vault.update(hit.id, pinned=True)
    assert contents(root) == before


@pytest.mark.parametrize(
    "block",
    [
        "private: true\ntitle: a: b",
        "private:true",
        'title: a: b\n"private": true',
        "title: a: b\nprivate:\n  true",
        "Private: Yes",
        "private:\xa0true",
        "private: ture",
        "  private: true",
    ],
)
def test_a_slip_in_the_properties_never_makes_a_private_note_public(root, block):
    write(root, {"Diary.md": f"---\n{block}\n---\nThe biopsy is on Friday.\n"})
    assert paths(Vault(root).recall("biopsy")) == ["Diary.md"]
    assert Vault(root).for_agent("helper").recall("biopsy") == []


@pytest.mark.parametrize(
    "note",
    [
        "Buy rope\n\n---\n\nBuy tar",
        "---\nBuy rope\n---\nBuy tar",
        "---\nBuy rope\nBuy tar",
        "---\n- Buy rope\n---\nBuy tar",
        "---\n# Buy rope\n---\n# Buy tar",
        "---\n*Buy rope*\n---\nBuy tar",
        "---\n**Buy rope** at 10:30\n---\nBuy tar",
        "---\n`Buy rope` from https://example.org\n---\nBuy tar",
        "---\n---\nBuy rope\n---\nBuy tar",
        "{\nBuy rope\n}\nBuy tar",
    ],
)
def test_dashes_around_prose_hide_nothing(root, caplog, note):
    write(root, {"List.md": note})
    for words in ("Buy rope", "Buy tar"):
        assert any(words in text for text in texts(Vault(root).recall(words)))
    assert not caplog.text


def test_closing_dashes_may_end_the_file(root):
    write(root, {"Sails.md": "---\nid: sail1\nlayer: long\ntags: [canvas]\n---"})
    vault = Vault(root)
    assert paths(vault.recall("sails", tags="canvas")) == ["Sails.md"]
    vault.update("sail1", "The jib is torn.")
    assert (vault.get("sail1").text, vault.get("sail1").tags) == ("The jib is torn.", ["canvas"])


@pytest.mark.parametrize("title", ["2025-02-03", "1.10", "no", "0123", "12:30", "2024-13-45"])
def test_values_are_text_as_typed(root, title):
    write(root, {"A.md": f"---\ntitle: {title}\ntags: [2025, null]\naliases: 8812\non: x\n7: y\n---\nCaulk the deck."})
    vault = Vault(root)
    assert [hit.title for hit in vault.recall("caulk", tags="2025")] == [title]
    assert vault.recall("caulk", tags="null") == []
    assert paths(vault.recall("8812")) == ["A.md"]


@pytest.mark.parametrize("typed", ["sail, knots", "sail knots", '["#sail", knots]', "\n- sail\n- knots", "sail，knots"])
def test_tags_are_the_same_however_they_are_spelled(root, typed):
    write(root, {"A.md": f"---\nid: a1\nlayer: long\ntags: {typed}\n---\nBowline."})
    assert Vault(root).get("a1").tags == ["sail", "knots"]


def test_tags_may_arrive_as_json_in_a_string(root):
    assert Vault(root).remember("Bowline", tags='["sail","knots"]').tags == ["sail", "knots"]


def test_an_update_changes_only_its_own_line(root):
    note = (
        "---\n# my comment\nzeta: 'x'\nalarm: 11:15\nid: a1\nwhy: Old\n\nseen: 2025-02-03T08:00:00+01:00\n"
        "layer: long\ncreated: 2025-02-03\nconfirmed: 2025-02-03\nok: no\n---\n\n    indented\nNo last line end"
    )
    write(root, {"A.md": note})
    Vault(root).update("a1", why="New")
    assert contents(root) == {"A.md": note.replace("why: Old", "why: New").encode()}


def test_undecodable_bytes_are_searched_named_and_never_rewritten(root, caplog):
    write(root, {"Old.md": MEMORY.encode("cp1252")})
    assert paths(Vault(root).recall("mooring")) == ["Old.md"]
    assert "Old.md: it is not valid UTF-8" in caplog.text
    with pytest.raises(VaultError, match="UTF-8"):
        Vault(root).update("boat1", pinned=True)


@pytest.mark.parametrize(
    "block", ["Layer: Long", "layer:\xa0long", 'layer: "long"', "layer: long  ", "\nlayer: long\n", "layer: [long]"]
)
@pytest.mark.parametrize(("name", "opening"), [("A.md", "---"), ("A.MD", "\n--- ")])
def test_a_memory_may_be_typed_loosely(root, name, opening, block):
    write(root, {name: f"{opening}\n{block}\n---\nThe\xa0dinghy leaks."})
    [hit] = Vault(root).recall("dinghy")
    assert (hit.path, hit.layer) == (name, "long")


@pytest.mark.parametrize(
    ("block", "advice"),
    [
        ("layer: lnog", "Did you mean 'long'?"),
        ("layer: long\nkind: episodc", "Did you mean 'episodic'?"),
        ("layer: long\nexpires: 03/04/2026", "write it as 2026-03-14"),
        ("layer:long", "a space is missing"),
    ],
)
def test_a_mistyped_value_is_named_with_its_fix(root, block, advice):
    write(root, {"A.md": f"---\n{block}\n---\nText."})
    [problem] = Vault(root).status().problems
    assert problem.startswith("A.md")
    assert advice in problem


def test_a_name_in_another_case_or_unicode_form_is_one_note(root):
    write(root, {"Crème.md": "Whip it cold.", "harbour.md": "Dues are paid.", "Menu.md": "Dessert is [[Crème]]."})
    vault = Vault(root)
    vault.index()
    (root / "Crème.md").rename(root / nfd("Crème.md"))
    (root / "harbour.md").rename(root / "Harbour.md")
    assert paths(vault.recall("dues")).count("Harbour.md") == 1
    assert sorted(paths(vault.recall("whip dessert", about="Crème"))) == [nfd("Crème.md"), "Menu.md"]
    assert vault.about("crème").path == nfd("Crème.md")
    assert vault.status().notes == 3


def test_no_folder_is_made_that_differs_from_another_only_in_case(root):
    write(root, {"Memory/Palace.md": "Loci."})
    with pytest.raises(VaultError, match=r"Memory .*Rename"):
        Vault(root).remember("Tea at five")
    assert not (root / "memory").exists() or (root / "memory").samefile(root / "Memory")


def test_any_text_gets_a_file_name_of_its_own_that_is_legal_everywhere(root):
    write(root, {"🌵.md": "Cactus.", "+.md": "Plus."})
    said = ["Q3: a/b <draft>?", "NUL", "あいう" * 100, "Привет", "Спасибо", "🦊", "🐝", "../../up", "..."]
    vault = Vault(root)
    saved = [vault.remember(text) for text in said]
    assert [vault.get(memory.id).text for memory in saved] == said
    assert vault.status().notes == len(said) + 2
    for memory in saved:
        folder, name = memory.path.split("/")
        assert folder == "memory"
        assert len(name.encode()) <= 120
        assert name[0].isalnum()
        assert not set(name) & set('<>:"\\|?*#^[]')
        assert name.partition(".")[0].upper() != "NUL"


@pytest.mark.parametrize(
    "folder", ["a b", "[x] *?", "-rf", "日本 語", "tab\there", "new\nline", 'q"uo\\te', "x.md", ":(top)"]
)
def test_odd_folder_names_are_searched(root, folder):
    write(root, {f"{folder}/Note.md": "Varnish the oars."})
    assert paths(Vault(root).recall("varnish")) == [f"{folder}/Note.md"]


def test_undecodable_file_names_stop_nothing(root):
    name = os.fsdecode(b"caf\xe9 plans.md")
    try:
        write(root, {name: "Varnish the oars.", os.fsdecode(b"\xff empty.md"): ""})
    except OSError:
        pytest.skip("this file system refuses such names")
    assert cli_json(root, "recall", "varnish")[0]["path"] == name
    assert "Varnish" in cli(root, "recall", "varnish", os.fsdecode(b"\xff")).stdout


def test_an_ascii_locale_changes_nothing(vault, root):
    write(root, {".vaultmem/config.toml": 'private = ["Privé"]', "Privé/A.md": "Besançon", "Crème.md": "Whip it cold."})
    saved = cli_json(root, "remember", "-", stdin="Zoë 住在 Besançon", env=ASCII_LOCALE)
    assert vault.get(saved["id"]).text == "Zoë 住在 Besançon"
    assert vault.is_committed(saved["id"])
    assert cli_json(root, "recall", "creme", env=ASCII_LOCALE)[0]["title"] == "Crème"
    shown = cli(root, "--scope", "work", "recall", "besancon", env=ASCII_LOCALE).stdout
    assert "Zoë 住在" in shown
    assert "A.md" not in shown


def test_leftovers_of_sync_tools_are_reported_and_left_alone(root):
    copy = "memory/Plan.sync-conflict-20260105-101500-ABCDEFG.md"
    plan = "---\nid: plan1\nlayer: long\n---\nSail on {}.\n"
    write(root, {"memory/Plan.md": plan.format("Monday"), copy: plan.format("Friday"), ".trash/Old.md": "Sail away."})
    before, vault = contents(root), Vault(root)
    assert {hit.path: hit.id for hit in vault.recall("sail")} == {"memory/Plan.md": "plan1"}
    assert [problem.partition(":")[0] for problem in vault.status().problems] == [copy]
    vault.dream()
    assert contents(root) == before


def test_links_and_things_that_are_no_files_are_passed_over(root, tmp_path, caplog):
    write(
        tmp_path, {"outside/Secret.md": "Kelp secret.", "vault/sub/Real.md": "Kelp soup.", "vault/x.md/In.md": "Kelp."}
    )
    links = {"loop": ".", "gone.md": "nowhere", "Twin.md": "sub/Real.md", "out.md": "../outside/Secret.md"}
    for name, target in (links | {"far": "../outside", "self.md": "self.md", "../door": "vault"}).items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.md")
    assert sorted(paths(Vault(tmp_path / "door").recall("kelp"))) == ["sub/Real.md", "x.md/In.md"]
    assert "out.md is a link that leads out" in caplog.text
    assert "Twin.md" not in caplog.text


@pytest.mark.parametrize(
    "link",
    [
        "[[Boat|our boat]]",
        "[[Boat#Engine]]",
        "[[Boat#^k3f9]]",
        "![[Boat]]",
        "[[fleet/boat.md]]",
        "| [[Boat\\|her]] |",
        "[her](Fleet/Boat.md)",
        "[her](<Fleet/Boat.md#Engine>)",
        '[her](Fleet/Boat.md "Our boat")',
    ],
)
def test_every_form_of_link_counts_except_in_code(root, link):
    code = "Haul `[[Ghost]]` and ``a ` [[Ghost]]``\n\n```\nHaul [[Ghost]]\n```\n\n~~~\n[[Ghost]]\n~~~\n"
    write(root, {"Fleet/Boat.md": "Blue.", "Log.md": f"Haul {link} out.\n\n{code}"})
    assert "Log.md" in paths(Vault(root).recall("haul", about="Boat"))
    assert Vault(root).recall("haul", about="Ghost") == []


def test_a_notebook_gives_its_markdown_cells(root):
    cells = [
        {"cell_type": "code", "source": ["tide = 1"]},
        {"cell_type": "markdown", "source": ["# Tides\n", "\n", "Neap tide \ud800 is weak."]},
    ]
    write(root, {"A.ipynb": json.dumps({"cells": cells}, indent=1), "Broken.ipynb": "{", "List.ipynb": "[1]"})
    hit = Vault(root).recall("neap")[0]
    assert (hit.path, hit.cell) == ("A.ipynb", 2)
    assert "Neap" in (root / "A.ipynb").read_text().split("\n")[hit.line - 1]
