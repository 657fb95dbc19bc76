"""A memory reads back as it was said."""

import random

import pytest
from support import texts, write

from vaultmem import Vault

pytestmark = pytest.mark.usefixtures("no_model")

PIECES = ["---", "...", "+++", "\n", "\n\n", " ", " ^18", " ^k3f9ab", "\n^top", "scope: bob", "id: x", "layer: short"]
PIECES += ["# Tea", "tea", "```", "\ufeff", "\u2028", "\xa0", "{", "\\", "[[A]]", "- ", "\t"]


def test_a_caret_and_a_number_are_words(root):
    vault = Vault(root)
    first, second = (vault.remember(f"We pin React at ^{version}") for version in (18, 19))
    assert first.id != second.id
    assert vault.get(first.id).text == "We pin React at ^18"
    assert vault.update(second.id, "We pin React at 20").text == "We pin React at 20"
    assert "^" not in (root / second.path).read_text()


def test_any_text_reads_back_after_saving_and_rewording(root):
    vault, pick = Vault(root), random.Random(4)
    said = [f"{''.join(pick.choices(PIECES, k=pick.randint(1, 6)))}".strip() or "tea" for _ in range(120)]
    said += ["---\nprivate: true\n---\nFront matter looks so."]
    id = vault.remember("A first wording").id
    for text in said:
        for memory in (vault.update(id, text), Vault(root).get(id)):
            assert (memory.text, memory.scope, memory.private, memory.layer) == (text, None, False, "long")


@pytest.mark.parametrize("block_id", [" ^k3f9ab", " ^home", " ^1", "\n^123456"])
def test_a_block_id_is_no_word_and_outlives_an_edit(root, block_id):
    write(root, {"A.md": f"---\nid: a1\nlayer: long\n---\nI live in Porto.{block_id}\n"})
    vault = Vault(root)
    assert texts(vault.memories()) == ["I live in Porto."]
    for text in ("I pin React at ^18", "I live in Ghent", "I live in Ghent."):
        assert vault.update("a1", text).text == text
        assert (root / "A.md").read_text().endswith(f"{text}{block_id}\n")
