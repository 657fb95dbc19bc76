"""A note that tries to say it is private is private, and one that only mentions it is not."""

import json

import pytest
from support import cli, paths, write

from vaultmem import Vault, VaultError
from vaultmem.notes.paths import slug

pytestmark = pytest.mark.usefixtures("no_model")

SECRET = "The biopsy is on Friday.\n"
# K and V stand for the key and its value, and B for the body.
ATTEMPTS = [
    "---\nK: V\n--\nB",
    "---\nK: V\n...\nB",
    "---\nK: V\nB",
    "--\nK: V\n---\nB",
    "K: V\n---\nB",
    "K: V\n\nB",
    "---\n---\nK: V\n---\nB",
    "---\n\n---\ntitle: x\nK: V\n---\n---\nB",
    "—\nK: V\n—\nB",
    "***\nK: V\n***\nB",
    "---yaml\nK: V\n---\nB",
    "--- K: V ---\nB",
    "---\ntitle: x\n---\n---\nK: V\n---\nB",
    "---\ntitle: x\n---\nK: V\n\nB",
    "---\ntitle: x\n...\nK: V\n---\nB",
    '+++\ntitle = "x"\ntags = [\n  "a",\n]\nK = "V"\n+++\nB',
    '---\nK = "V"\n---\nB',
    '{\n    "title": "x",\n    "K": "V"\n}\nB',
    '{"title": "x", "K": "V"}\nB',
    ';;;\n"K": "V"\n;;;\nB',
    "K:: V\nB",
    "title:: x\nK::V\n\n- B",
    "- B\t- More\n\t  K:: V\n",
    "B\nSee the doctor [K:: V] soon.",
    "B\n**K**:: V",
    "# Diary\n\n---\nK: V\n---\nB",
    "Some words first.\n\nAnd more.\n---\ntitle: x\nK: V\n---\nB",
    "\n\ufeff---\nK: V\n---\nB",
    "\ufeff\ufeff---\nK: V\n---\nB",
    "\u200b---\nK: V\n---\nB",
    "---\nK：V\n---\nB",
    "---\ntitle: x\nK： V\n---\nB",
    "---\nK: V\ntitle: x\nK:\n---\nB",
    "---\nmetadata:\n  K: V\n---\nB",
    "---\n- K: V\n---\nB",
    "B\n<!-- K: V -->\nMore words.",
    "%% K: V %%\nB",
    "B\nK: V\n",
]
MENTIONS = [
    "Set private: true to hide a note, or scope: bob to share it.",
    "Write `private: true` or `private:: true` or `[scope:: bob]`.",
    "```yaml\n---\nprivate: true\nscope: bob\n---\n```",
    "~~~\nprivate:: true\n~~~",
    "- Example\n  ```\n  private:: true\n  ```",
    "Like this:\n\n    ---\n    private: true\n    ---\n\nThat is all.",
    "In the manifest, add:\n\nprivate: true\n\nThen publish.",
    "The manifest has\nprivate: true\nand so it stays.",
    "> private: true",
    "Logseq has private:: true for that.",
    "# Plan\nScope: the whole backend\nPrivate: rooms only\n",
    "---\ntitle: x\n---\nScope: Billing\n",
    "---\nprivate: false\n# private: true\n---",
    '---\ntitle: "How private: true works"\nabout: |\n  private: true\n---',
    "+++\nprivate = false\n+++",
    "private:: false",
    "Its sides:\n\n- **scope:** how much of it is built\n- **private:** for whom\n- **data:** real or not",
    "**Scope:** the backend\n**Owner:** Ana",
    "Call it (scope::lookup) in C++.",
]


def typed(attempt, key, value):
    return attempt.replace("K", key).replace("V", value).replace("B", SECRET)


def found(vault):
    return set(paths(vault.recall("biopsy", k=200)))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("key", "value"), [("private", "true"), ("Private", "Yes"), ("scope", "bob")])
def test_a_note_that_tries_to_be_private_or_scoped_is_so_and_is_named(root, key, value, newline):
    notes = {f"{at}.md": typed(each, key, value).replace("\n", newline) for at, each in enumerate(ATTEMPTS)}
    write(root, notes)
    vault = Vault(root)
    assert [notes[path] for path in found(vault.scoped("alice"))] == []
    assert found(vault) == set(notes)
    assert found(vault.scoped("bob")) == (set(notes) if key == "scope" else set())
    assert {problem.partition(":")[0] for problem in vault.status().problems} == set(notes)


@pytest.mark.parametrize(
    "block",
    [
        "private: true\nprivate: false",
        "private: false\nPrivate: true",
        "private:\n  - true\nprivate: no",
        "private: true\nprivate: false\ntitle: a: b",
        "scope: bob\nscope: alice",
        "title: x private: true",
        "is_private: true",
        "privat: true",
        "visibility: private",
    ],
)
def test_properties_that_disagree_or_are_misspelt_close_the_note(root, block):
    write(root, {"Diary.md": f"---\n{block}\n---\n{SECRET}"})
    assert found(Vault(root)) == {"Diary.md"}
    assert found(Vault(root).scoped("alice")) == set()


def test_a_mere_mention_hides_nothing(root):
    notes = {f"{at}.md": f"{mention}\n\n{SECRET}" for at, mention in enumerate(MENTIONS)}
    write(root, notes)
    assert [notes[path] for path in set(notes) - found(Vault(root).scoped("alice"))] == []
    assert Vault(root).status().problems == []


@pytest.mark.parametrize(
    ("metadata", "kind", "source", "is_hidden"),
    [
        ({"private": True}, "code", "", True),
        ({"vaultmem": {"scope": "bob"}}, "code", "", True),
        ({}, "raw", "---\nprivate: true\n---", True),
        ({}, "markdown", "private:: true", True),
        ({"private": False}, "code", "private = True", False),
    ],
)
def test_a_notebook_says_it_in_its_metadata_or_in_a_cell(root, metadata, kind, source, is_hidden):
    cells = [{"cell_type": kind, "source": source}, {"cell_type": "markdown", "source": SECRET}]
    write(root, {"Lab.ipynb": json.dumps({"metadata": metadata, "cells": cells}, indent=1)})
    assert found(Vault(root)) == {"Lab.ipynb"}
    assert found(Vault(root).scoped("alice")) == (set() if is_hidden else {"Lab.ipynb"})


def test_doctor_and_status_give_the_fix(vault, root):
    write(root, {"Diary.md": f"+++\nprivate = true\n+++\n{SECRET}"})
    for said in (cli(root, "doctor", code=1).stdout, cli(root, "status").stdout):
        assert "Diary.md: it is taken to be private" in said and "write `private: true` once" in said


def test_rewording_a_memory_keeps_what_its_text_said_about_privacy(root):
    write(root, {"A.md": f"---\nid: a1\nlayer: long\n---\nprivate:: true\n{SECRET}"})
    with pytest.raises(VaultError, match="Write each once"):
        Vault(root).update("a1", private=False)
    assert Vault(root).update("a1", "The biopsy is on Monday.").private


@pytest.mark.parametrize(
    "text",
    [
        "Call Ana %% about the biopsy %% today",
        "Call Ana <private>about the biopsy</private> today",
        "Call Ana today <PRIVATE >the biopsy",
        "Call Ana today %%\nbiopsy " + "and more " * 100 + "%%",
        "Call <private>a <private>b</private> biopsy</private> Ana today",
    ],
)
def test_a_file_name_has_no_words_that_are_the_owners_alone(text):
    assert slug(text) == slug("Call Ana today")
