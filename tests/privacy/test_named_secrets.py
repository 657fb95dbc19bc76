"""A note's name says what it holds, and a request not to remember holds wherever a chat goes."""

import pytest


def read_by_agent(vault, root, path, text):
    (root / path).parent.mkdir(exist_ok=True)
    (root / path).write_text(text)
    return " ".join(hit.text for hit in vault.for_agent("helper").read(path))


@pytest.mark.parametrize(
    ("path", "text", "secret"),
    [
        ("Passwords.md", "Kept here.\n\n- Netflix: sunflower\n", "sunflower"),
        ("Bank PIN.md", "Kept here.\n\n77310\n", "77310"),
        ("wifi-password.md", "Kept here.\n\nOtter11\n", "Otter11"),
        ("Passwords/Netflix.md", "Kept here.\n\nanna / Otter11\n", "Otter11"),
        ("n.md", "---\ntitle: Door codes\n---\nKept here.\n\nFront 77310\n", "77310"),
        ("n.md", "---\npin: 77310\n---\nKept here. I picked 77310 as it is easy.\n", "77310"),
        ("n.md", "## Passwords\n\n" + "Kept here, for now.\n\n" * 60 + "- Bank: Otter11\n", "Otter11"),
    ],
)
def test_an_agent_gets_no_value_that_a_title_or_another_line_gives_away(vault, root, path, text, secret):
    shown = read_by_agent(vault, root, path, text)
    assert "Kept here" in shown
    assert secret not in shown


def test_a_note_about_passwords_is_read_whole(vault, root):
    assert "NIST-800-63B" in read_by_agent(vault, root, "Password policy.md", "Standard: NIST-800-63B\n")


@pytest.mark.parametrize("asked", ["oops forget that", "Forget what I said about my job.", "delete that"])
def test_capture_keeps_nothing_that_was_taken_back(vault, asked):
    messages = [{"role": "user", "content": text} for text in ("I work at Quokka Labs.", asked)]
    assert vault.capture(messages[:1], dry_run=True)
    assert vault.capture(messages) == []
