import pytest
from support import texts


def said(name, text, role="user"):
    return {"role": role, "name": name, "content": text}


def test_several_names_give_no_facts_and_a_warning(vault, caplog):
    messages = [said("ana", "I live in Porto."), said("ben", "```\nx\n```\n\nRemember that I live in Ghent.")]
    assert vault.capture([*messages, said(None, "I am vegetarian.")]) == []
    assert "more than one `name`" in caplog.text


def test_one_name_is_the_user(vault, caplog):
    messages = [said("Ana", "I live in Porto."), said("bot", "Nice.", "assistant"), said("ana ", "I am vegetarian.")]
    assert len(vault.capture([*messages, said(None, "thanks")])) == 2
    assert "`name`" not in caplog.text


@pytest.mark.parametrize("is_interrupted", [True, False])
def test_a_request_not_to_remember_holds_in_a_group(vault, is_interrupted):
    fact = said("ana", "I live in Porto.")
    other = said("ben", "I live in Ghent.")
    request = said("ana", "Don't remember that.")
    assert texts(vault.capture([fact])) == ["I live in Porto."]
    vault.capture([fact, other, request] if is_interrupted else [other, fact, request])
    assert vault.memories() == []


def test_a_kept_transcript_names_the_speakers_and_withholds_as_ever(vault):
    (vault.path / ".vaultmem/config.toml").write_text("format = 1\nkeep_transcripts = true\n")
    vault = type(vault)(vault.path)
    messages = [said("ana", "I keep bees."), said(None, "What is your PIN?", "assistant"), said("ben", "4821")]
    vault.capture([*messages, said("ben", "I was diagnosed with asthma.")])
    (note,) = (vault.path / "chats").glob("*.md")
    assert "> (ana)\n> I keep bees." in note.read_text()
    assert "4821" not in note.read_text().rpartition("---")[2]
    assert "bees" in vault.for_agent("x").context("bees").text
    assert "asthma" not in vault.for_agent("x").context("diagnosed with asthma").text
