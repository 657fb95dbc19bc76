"""Secrets that people say in prose reach no memory, no file name, no commit and no agent."""

import pytest
from support import commit_all, git, write

from vaultmem import VaultError

SAID = [
    ("My bank PIN is 4821.", "4821", "a PIN"),
    ("My wifi password is sunflower.", "sunflower", "a password"),
    ("I changed my password to marmalade.", "marmalade", "a password"),
    ("My card is 4111 1111 1111 1111.", "4111", "a card number"),
    ("My passport number is XK7654321.", "xk7654321", "an identity number"),
    ("Remember that the garage code is 90817.", "90817", "an access code"),
]


def kept(root):
    """The names and the words of all notes, now and in history."""
    notes = [f"{path.relative_to(root)} {path.read_text()}" for path in root.rglob("*.md")]
    history = git(root, "log", "--all", "-p", "--format=%B").splitlines()
    return " ".join([*notes, *(line for line in history if not line.startswith("index "))]).lower()


@pytest.mark.parametrize(("text", "value", "kind"), SAID)
def test_remember_names_the_kind_and_the_way_on_but_not_the_value(vault, text, value, kind):
    with pytest.raises(VaultError, match=f"holds {kind}.*false alarm.*vaultmem:allow-secret") as refusal:
        vault.remember(text)
    assert value not in str(refusal.value).lower()
    assert vault.memories() == []


@pytest.mark.parametrize("name", ["text", "why", "source", "about", "tags", "scope", "kind", "expires"])
def test_update_refuses_a_secret_in_any_property(vault, name):
    memory = vault.remember("I bank with Triodos")
    with pytest.raises(VaultError, match="holds a PIN") as refusal:
        vault.update(memory.id, **{name: "pin-482193"})
    assert "482193" not in str(refusal.value) + kept(vault.path)


@pytest.mark.parametrize("name", ["why", "source", "about", "tags"])
def test_remember_refuses_a_secret_in_a_list_or_a_property(vault, name):
    value = "pin-482193" if name == "why" else ["bank", "pin-482193"]
    with pytest.raises(VaultError, match="holds a PIN"):
        vault.remember("I bank with Triodos", **{name: value})
    assert vault.memories() == []


def test_the_advice_after_a_false_alarm_works(vault):
    memory = vault.remember("The demo PIN is 0000 <!-- vaultmem:allow-secret -->")
    assert "The demo PIN is 0000" in vault.context("what is the demo PIN?").text
    assert [each.id for each in vault.memories()] == [memory.id]


def test_capture_keeps_no_value(vault):
    vault.capture([{"role": "user", "content": text} for text in ["I live in Ghent.", *(row[0] for row in SAID)]])
    everything = kept(vault.path)
    assert "ghent" in everything
    assert [value for _, value, _ in SAID if value in everything] == []


def test_the_owner_reads_a_note_whole_and_an_agent_reads_it_redacted(vault):
    write(vault.path, {"Cabin.md": "The cabin's wifi password is sunflower, and the door code is 90817.\n"})
    commit_all(vault.path)
    assert "sunflower" in vault.recall("cabin wifi password")[0].text
    block = vault.context("cabin wifi password and door code").text
    assert "password is [redacted], and the door code is [redacted]." in block
