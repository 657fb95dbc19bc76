"""What a query finds, in any script and in notes of any size."""

import base64
import random
import unicodedata

import pytest
from support import paths, write

from vaultmem import Vault

FILLER = {f"Filler {number}.md": f"An ordinary note about the weather, number {number}." for number in range(5)}


@pytest.fixture(params=["with a model", "on keywords"])
def either_way(request):
    if request.param == "on keywords":
        request.getfixturevalue("no_model")


def vault_of(root, notes):
    write(root, FILLER | {f"n{number}.md": note for number, note in enumerate(notes)})
    return Vault(root)


def test_words_of_unspaced_scripts_are_found(root, either_way):
    notes = {"杭州": "我们周五在杭州开会", "京都": "来週は京都で会議です", "부산": "부산에서 만나요", "州": "州"}
    vault = vault_of(root, [*notes.values(), "都の京へ"])
    for query, note in list(notes.items())[:3]:
        assert vault.recall(query)[0].text == vault.recall(unicodedata.normalize("NFD", query))[0].text == note


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_accents_and_case_do_not_matter_and_are_kept(root, either_way, form):
    note = unicodedata.normalize(form, "Dinner with Zoë in Besançon")
    vault = vault_of(root, [note])
    for query in ("zoe", "BESANCON", "Zoë", unicodedata.normalize("NFD", "Besançon")):
        assert vault.recall(query)[0].text == note


def test_an_exact_identifier_comes_first(root, either_way):
    terms = [
        "OPS-0417",
        "OPS-0471",
        "load_user_cfg",
        "user_cfg_load",
        "v2.10.3",
        "v2.3.10",
        "@acme/ui",
        "C++",
        "C#",
        "C",
    ]
    vault = vault_of(root, [f"We talked about {term} today." for term in terms])
    for term in terms:
        for query in (term, f'"{term}"', f"-{term}"):
            assert vault.recall(query)[0].text == f"We talked about {term} today."


def test_stop_words_and_operators_are_just_text(root, either_way):
    vault = vault_of(root, ["Saw The Who in June"])
    assert vault.recall("the who")[0].text == "Saw The Who in June"
    for query in ("NOT", "title:", '"open', "a=b", "*", "(", "\\", "\0", "\ud800"):
        assert vault.recall(f"{query} June")[0].text == "Saw The Who in June"
        assert isinstance(vault.recall(query), list)
    assert vault.recall("") == vault.recall(" \n") == []


def test_an_empty_vault_and_empty_notes_give_no_hits(root, either_way):
    assert Vault(root).recall("anything") == []
    write(root, {"+.md": "", "-.md": "\n\n---\n"})
    assert Vault(root).recall("anything") == []


@pytest.mark.parametrize("gap", ["\n\n", " "])
def test_the_last_word_of_a_huge_note_is_found(root, no_model, gap):
    paragraph = "The river runs past the old mill and under the bridge. " * 12
    vault = vault_of(root, [(paragraph + gap) * (5_000_000 // len(paragraph)) + "Here grows quillwort."])
    hit = vault.recall("quillwort")[0]
    assert hit.text.endswith("Here grows quillwort.")
    assert len(hit.text) < 1000
    assert hit.text.startswith("…") == (gap == " ")


def test_encoded_blobs_stay_out_of_hits_and_of_the_index(root):
    noise = random.Random(0).randbytes(2_250_000)
    blob = base64.b64encode(noise).decode()
    drawing = "# Text Elements\nLighthouse ^a1\n\n%%\n## Drawing\n```compressed-json\n{}\n```\n%%"
    notes = {
        "Photo.md": f"A heron on the weir. ![](data:image/png;base64,{blob})",
        "Mail.md": f"An otter by the lock.\n\n{base64.encodebytes(noise).decode()}",
        "Map.excalidraw.md": drawing.format(" ".join(blob[at : at + 20] for at in range(0, len(blob), 20))),
    }
    write(root, notes)
    vault = Vault(root)
    assert [paths(vault.recall(word))[0] for word in ("heron", "otter", "lighthouse")] == list(notes)
    assert all(len(hit.text) < 100 for hit in vault.recall("heron otter lighthouse png"))
    assert sum(file.stat().st_size for file in (root / ".vaultmem/cache").iterdir()) < 100_000
