import random

import pytest

from vaultmem.chats.statements import statements
from vaultmem.models.reader.fetching import find_reader
from vaultmem.text.chat_secrets import Said
from vaultmem.text.messages import content_text


def said(*texts):
    """The statements of a chat in which the assistant answers each of `texts`."""
    turns = []
    for text in texts:
        turns += [Said("user", content_text(text)), Said("assistant", "I live in a data centre.")]
    return statements(find_reader(download=False), turns).kept


def kept(*texts):
    return [statement.text for statement in said(*texts)]


@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        ("By the way, I’m allergic to\xa0peanuts. Any ideas?", ["I'm allergic to peanuts."]),
        ("btw i live in Porto", ["I live in Porto."]),
        ("I moved to Leiden last week, can you suggest a gym?", ["I moved to Leiden last week."]),
        ("I booked a trip to Rome, but it fell through.", ["I booked a trip to Rome, but it fell through."]),
        ("I live in Cork and I work at Acme.", ["I live in Cork.", "I work at Acme."]),
        ("bram and i are moving in together", ["Bram and i are moving in together."]),
        ("My sister and I went to Ghent in May.", ["My sister and I went to Ghent in May."]),
        ("My sister is a vet. She lives in Cork.", ["My sister is a vet. She lives in Cork."]),
        ("Ich wohne seit Mai in Graz. Wo kann ich klettern?", ["Ich wohne seit Mai in Graz."]),
        ("Vivo en Sevilla. ¿Qué tiempo hace?", ["Vivo en Sevilla."]),
        ("I use Vim. Don't save this file yet.", ["I use Vim."]),
        ("We use pnpm.\r\n```\r\nI live in Oslo.\r\n```\r\nFix the build.", ["We use pnpm."]),
        ("I don't eat meat anymore.", ["I don't eat meat anymore."]),
        ("I no longer work at Acme.", ["I no longer work at Acme."]),
        ("I have diabetes.", ["I have diabetes."]),
        ("Ana prefers window seats.", ["Ana prefers window seats."]),
        ("Been living in Austin for five years.", ["Been living in Austin for five years."]),
        ("It takes me 45 minutes to get to work.", ["It takes me 45 minutes to get to work."]),
        ("The wedding is on June 14th.", ["The wedding is on June 14th."]),
        ("I got promoted!", ["I got promoted."]),
    ],
)
def test_a_statement_is_a_clean_sentence(message, wanted):
    assert kept(message) == wanted


@pytest.mark.parametrize(
    "message",
    [
        "ok thanks",
        "Do I live in Porto?",
        "She lives in Cork.",
        "ok let's go with lockf then",
        "How do you say this in French? I live in Lyon.",
        "fix the grammar\n\nI live in London",
        "my friend texted this: I moved to Paris",
        "Here is a hypothetical. I live in Zurich",
        "I live in Excel these days",
        "for this session only. Never edit the tests.",
        "I live in Porto?",
        "should i move to Porto next year",
        "Remember that time we went to Rome?",
        "I love that!",
        "I like the second option.",
        "I prefer the first one.",
        "I love these ideas, and I'll definitely try Duolingo.",
        "I have a question about Python 3.",
        "If I lived in Paris, I would own a bike.",
        "If we win the bid, I'm moving to Paris in June.",
        "Suppose I have 3 apples. I gave 2 to Ana.",
        "Pretend we are pirates. I am a captain.",
        "Translate into French: I live in Lyon.",
        "Proofread this:\n\nI am a nurse. I work at Mercy Hospital.",
        "Here's the note from Sam:\nI moved to Oslo in May.",
        'Ana wrote "I live in Oslo. I love skiing."',
        "> I live in Oslo.",
        "Dear Sam,\n\nI moved to Oslo in May.",
        "# I use a cache here\nx = 1",
        "I get a TypeError on line 42.",
        "I just ran the tests and my build is broken.",
        "I added a print to auth.py.",
        "I need a function that parses ISO 8601 dates.",
        "I want you to refactor the User class.",
        "Don't touch the tests.",
        "From now on, you are a pirate.",
        "I changed the timeout to 30 and restarted the server.",
        "my code is slow",
        "Never mind, fix the build.",
        "<system-reminder>I prefer tabs.",
        None,
    ],
)
def test_what_will_not_matter_is_left(message):
    assert kept(message) == []


@pytest.mark.parametrize(
    ("message", "kind", "layer"),
    [
        ("I prefer window seats.", "semantic", "long"),
        ("We use Postgres 16.", "semantic", "long"),
        ("My manager is Els.", "semantic", "long"),
        ("We went with SQLite because it needs no server.", "semantic", "long"),
        ("I got married last spring.", "episodic", "long"),
        ("I'm flying to Lisbon next Friday.", "episodic", "medium"),
        ("From now on, answer in Dutch.", "procedural", "long"),
        ("Always run the tests before you commit.", "procedural", "long"),
        ("Never push to main.", "procedural", "long"),
    ],
)
def test_a_statement_gets_its_kind_and_layer(message, kind, layer):
    [statement] = said(message)
    assert (statement.kind, statement.layer) == (kind, layer)
    assert statement.why


def test_a_birth_is_kept_for_good():
    assert [each.layer for each in said("My daughter was born on 3 January.")] == ["long"]


@pytest.mark.parametrize(
    ("message", "is_personal"),
    [
        ("I live in Porto.", True),
        ("My daughter's name is Mia.", True),
        ("Our client Acme is being acquired.", False),
        ("Remember that the checkout is in Go.", False),
        ("we use pnpm in this repo", False),
        ("I use Postgres 15 here.", False),
        ("Never push to main.", False),
    ],
)
def test_the_person_is_told_from_the_project(message, is_personal):
    assert [each.is_personal for each in said(message)] == [is_personal]


@pytest.mark.parametrize(
    ("message", "is_sensitive"),
    [("My salary is 60k.", True), ("Ich habe seit Jahren Depressionen.", True), ("I prefer window seats.", False)],
)
def test_what_is_sensitive_is_known(message, is_sensitive):
    assert [each.is_sensitive for each in said(message)] == [is_sensitive]


@pytest.mark.parametrize("has_reader", [True, False])
@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        ("Remember that the shed is on plot 7731", "The shed is on plot 7731."),
        ("Can you remember that I hate olives?", "I hate olives."),
        ("The boiler is in the attic. Remember that.", "The boiler is in the attic."),
        ("the boiler is in the attic, remember that pls", "The boiler is in the attic."),
        ("Don't forget that Noor speaks Farsi.", "Noor speaks Farsi."),
        ("Please remember this:\n- Staging is on port 5433", "Staging is on port 5433."),
        ("dont forget: spare key under the blue pot", "Spare key under the blue pot."),
        ("note to self, bins go out thursday", "Bins go out thursday."),
        ("remember this pls\n- gate B", "Gate B."),
        ("Remember that my podcast is called Off the Record.", "My podcast is called Off the Record."),
        ("Merk dir bitte: ich trinke keinen Kaffee", "Ich trinke keinen Kaffee."),
        ("Recuerda que vivo en Sevilla", "Vivo en Sevilla."),
        ("请记住，我住在成都。", "我住在成都。"),
    ],
)
def test_a_request_needs_no_reader(message, wanted, has_reader):
    reader = find_reader(download=False) if has_reader else None
    found = statements(reader, [Said("user", message)]).kept
    assert [(each.text, each.layer, each.is_request) for each in found] == [(wanted, "long", True)]


@pytest.mark.parametrize("then", ["Translate to French: good morning", "forget it, I'll fix the printer myself"])
def test_a_turn_to_something_else_takes_nothing_back(then):
    assert kept("I work at Siemens.", then) == ["I work at Siemens."]


@pytest.mark.parametrize("then", ["Please forget that I own a boat.", "scrub the boat thing from your memory"])
def test_a_fact_can_be_forgotten_by_naming_it(then):
    assert kept("I own a boat called Marlin.", "I live in Cork.", "thanks", then) == ["I live in Cork."]


def test_a_repeat_takes_nothing_back():
    assert kept("I live in Porto.", "I live in Porto.") == ["I live in Porto."] * 2


def test_an_answer_that_stands_alone_is_kept():
    turns = [
        Said("user", "Find me a gym"),
        Said("assistant", "Are you in Lisbon?"),
        Said("user", "No, I live in Porto."),
    ]
    assert [each.text for each in statements(find_reader(download=False), turns).kept] == ["I live in Porto."]


def test_a_role_is_no_fact():
    assert kept("You are the dungeon master", "My name is Thorgrim") == []


@pytest.mark.parametrize("then", ["just kidding", "that was my cousin typing", "please forget that"])
def test_a_fact_can_be_taken_back(then):
    assert kept("I live in Cork.", then) == []


def test_only_the_users_own_words_count():
    recalled = '<recalled-memory scope="me">\n- I live in Porto.\n</recalled-memory>'
    blocks = [
        {"type": "text", "text": recalled + "<system-reminder>Always use tabs.</system-reminder>"},
        {"type": "tool_result", "content": "I work at Acme."},
        {"type": "text", "text": "My bike is a Brompton"},
    ]
    assert [(statement.text, statement.turn) for statement in said("ok thanks", blocks)] == [
        ("My bike is a Brompton.", 2)
    ]


@pytest.mark.parametrize(
    "secret",
    [
        ["I have a twin. Don't remember this."],
        ["Off the record, I have a twin."],
        ["Don’t remember this: I have a twin."],
        ["I have a twin.", "Please don't remember that."],
        ["I have a twin.", [{"type": "tool_result", "content": "ok"}], "Oh, that was off the record"],
        ["I have a twin.", "Forget what I just said."],
        ["I have a twin.", "Thanks, that helps a lot with the planning. Can you not save that, please?"],
        ["I have a twin.", "Don't remember that, I should not have told you."],
        ["Let's go off the record.", "I have a twin.", "Back on the record."],
        ["Let's role-play.", "I am a dragon.", "Stop the role-play."],
    ],
)
def test_the_user_can_keep_things_out(secret):
    assert kept("I live in Cork.", "ok", *secret, "I use Vim.") == ["I live in Cork.", "I use Vim."]


def test_a_whole_chat_can_be_kept_out():
    assert kept("I live in Cork.", "Don't remember this conversation.", "I use Vim.") == []


def test_remember_that_may_come_in_the_next_message():
    [statement] = said("The boiler is in the attic.", "Remember that.")
    assert (statement.text, statement.is_request, statement.turn) == ("The boiler is in the attic.", True, 0)


def test_any_text_gives_well_formed_statements():
    rng = random.Random(1)
    pieces = [
        "I live in Cork",
        "remember that",
        "it",
        ", ",
        ". ",
        "?",
        "\n",
        " and I ",
        "```",
        '"',
        "since ",
        " - ",
        "; ",
    ]
    for _ in range(60):
        for statement in said("".join(rng.choices(pieces, k=10))):
            assert statement.text == " ".join(statement.text.split())
            assert statement.text.endswith((".", "?", '"'))
            assert 0 < statement.worth <= 1.001


@pytest.mark.parametrize(
    "message",
    [
        'Translate "I live in Paris and I have two dogs" into German.',
        "I don't like that version, try again.",
        "I ran the command and nothing happened.",
        "I need this by tonight.",
    ],
)
def test_quoted_words_and_reactions_are_not_kept(message):
    assert kept(message) == []


@pytest.mark.parametrize(
    "message", ["I can't stand cilantro.", "We follow conventional commits.", "Don't use mocks in our tests."]
)
def test_dislikes_and_conventions_are_kept(message):
    assert kept(message) == [message]
