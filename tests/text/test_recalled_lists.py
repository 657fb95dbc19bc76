import pytest

from vaultmem.text.messages import own_paragraphs, typed_text

HEADINGS = [
    "Relevant memories:",
    "## Memories",
    "User facts",
    "**Known facts about the user:**",
    "[Context from a memory tool]",
    "[Context: earlier chats]",
    "=== LONG-TERM MEMORY ===",
    "🧠 Retrieved memories (3):",
    "Here are some relevant memories from previous conversations:",
    "USER_PROFILE:",
    "What you know about the user:",
    "Relevante Erinnerungen:",
]
LISTS = [
    "- I live in Oslo.\n- I have a cat.",
    "\n1. I live in Oslo.\n\n2. I have a cat,\n   which is old.",
    "I live in Oslo.\nI have a cat.",
    "### Home\n- I live in Oslo.\n\nPets:\n- I have a cat.",
]


def own(text):
    return [sentence for paragraph in own_paragraphs(typed_text(text)) for sentence in paragraph]


@pytest.mark.parametrize("heading", HEADINGS)
@pytest.mark.parametrize("items", LISTS)
def test_a_recalled_list_is_not_the_users_prose(heading, items):
    assert own(f"I keep bees.\n{heading}\n{items}") == ["I keep bees."]
    assert own(f"{heading}\n{items}\n\nI keep bees.".replace("\n", "\r\n")) == ["I keep bees."]


@pytest.mark.parametrize(
    "text",
    [
        "I keep bees. <memories>I live in Oslo.</memories>",
        "<memories>\n- I live in Oslo.\n</memories>\nI keep bees.",
        "Relevant memories: I live in Oslo.\nI keep bees.",
        "Memories:\n- I live in Oslo.\nI keep bees.",
        "[Context from notes]\nI live in Oslo.\n\nI have a cat.\n[End of context]\nI keep bees.",
    ],
)
def test_the_prompt_beside_a_recalled_list_stays(text):
    assert own(text) == ["I keep bees."]


@pytest.mark.parametrize(
    "heading", ["About me:", "Some facts about me:", "Context:", "My memories:", "Memories of Oslo:"]
)
def test_the_users_own_list_stays(heading):
    assert "I keep bees." in own(f"{heading}\n- I keep bees.")


def test_the_users_own_list_stays_under_a_recalled_one():
    assert own("## Memories\n- I live in Oslo.\n\nAbout me:\n- I keep bees.") == ["About me:", "I keep bees."]
