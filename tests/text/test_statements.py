import random

import pytest

from vaultmem.text.statements import statements


def said(*texts):
    """The statements of a chat in which the assistant answers each of `texts`."""
    reply = {"role": "assistant", "content": "I live in a data centre."}
    return statements(message for text in texts for message in ({"role": "user", "content": text}, reply))


def kept(*texts):
    return [statement.text for statement in said(*texts)]


@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        ("By the way, I’m allergic to\xa0peanuts. Any ideas?", ["I'm allergic to peanuts."]),
        ("btw i live in Porto", ["I live in Porto."]),
        ("I moved to Leiden last week, can you suggest a gym?", ["I moved to Leiden last week."]),
        ("What should I cook, given that I'm vegan?", ["I'm vegan."]),
        ("I bought a Brompton. It cost 900 euros.", ["I bought a Brompton; it cost 900 euros."]),
        ("I booked a trip to Rome, but it fell through.", ["I booked a trip to Rome, but it fell through."]),
        ("Should I repot my fern, which I got from Ana in May?", ["I got my fern from Ana in May."]),
        ("Last Friday, I met Dr. Reis in St. Louis.", ["Last Friday, I met Dr. Reis in St. Louis."]),
        ("I saw the dentist yesterday", ["I saw the dentist yesterday."]),
        ("I prefer tabs and I work at Acme.", ["I prefer tabs.", "I work at Acme."]),
        ("Remember that the shed code is 7731", ["The shed code is 7731."]),
        ("Can you remember that I hate olives?", ["I hate olives."]),
        ("The boiler is in the attic. Remember that.", ["The boiler is in the attic."]),
        ("Don't forget that Noor speaks Farsi.", ["Noor speaks Farsi."]),
        ("Please remember this:\n- Staging is on port 5433", ["Staging is on port 5433."]),
        ("I live in Cork. I don't remember that.", ["I live in Cork."]),
        ("I use Vim. Don't save this file yet.", ["I use Vim."]),
        ("We use pnpm.\r\n```\r\nI live in Oslo.\r\n```\r\nFix the build.", ["We use pnpm."]),
        ("No, don't use npm, we use pnpm here.", ["We use pnpm here."]),
        ("I don't eat meat anymore.", ["I don't eat meat anymore."]),
        ("I no longer work at Acme.", ["I no longer work at Acme."]),
        ("I have diabetes.", ["I have diabetes."]),
        ("My sister and I went to Ghent in May.", ["My sister and I went to Ghent in May."]),
        ("Ana prefers window seats.", ["Ana prefers window seats."]),
        ("Just got back from a week in Lisbon.", ["I just got back from a week in Lisbon."]),
        ("Been living in Austin for five years.", ["I've been living in Austin for five years."]),
        ("Speaking of my guitar, it's a Fender.", ["My guitar is a Fender."]),
        ("Sarah, my coworker, lent me Dune last week.", ["Sarah, my coworker, lent me Dune last week."]),
        ("It takes me 45 minutes to get to work.", ["It takes me 45 minutes to get to work."]),
        ("The wedding is on June 14th.", ["The wedding is on June 14th."]),
        ("I'll go with the Canon R6.", ["I'll go with the Canon R6."]),
        ("I got promoted!", ["I got promoted."]),
        ("I'm vegan.\n\nI'm vegan!", ["I'm vegan."]),
    ],
)
def test_a_statement_is_a_clean_sentence(message, wanted):
    assert kept(message) == wanted


@pytest.mark.parametrize(
    "message",
    [
        "ok thanks",
        "Do I live in Porto?",
        "I live in Porto?",
        "should i move to Porto next year",
        "Remember that time we went to Rome?",
        "Remember that it is broken.",
        "I bought it last week.",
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
        "I just got a new one from Ikea.",
        "I changed the timeout to 30 and restarted the server.",
        "I have a file called data.csv with 3 columns",
        "my code is slow",
        "Never mind, fix the build.",
        "<system-reminder>I prefer tabs.",
        None,
    ],
)
def test_what_will_not_matter_is_left(message):
    assert kept(message) == []


@pytest.mark.parametrize(
    ("message", "kind", "flags"),
    [
        ("I prefer window seats.", "semantic", "durable personal"),
        ("My daughter's name is Mia.", "semantic", "durable personal"),
        ("I'm allergic to penicillin.", "semantic", "durable sensitive personal"),
        ("I'm a backend developer.", "semantic", "durable personal"),
        ("I prefer small commits.", "semantic", "durable personal"),
        ("I'd prefer shorter answers.", "semantic", "personal"),
        ("I'm not vegan.", "semantic", "durable personal"),
        ("We went with SQLite because it needs no server.", "semantic", ""),
        ("I don't want new dependencies in this project.", "procedural", "durable"),
        ("Don't use emojis in commit messages, ever.", "procedural", "durable"),
        ("Use uv, not pip.", "semantic", ""),
        ("Remember that the shed code is 7731.", "semantic", "durable personal"),
        ("My salary is 60k.", "semantic", "sensitive personal"),
        ("I'm flying to Lisbon next Friday.", "episodic", "personal"),
        ("From now on, answer in Dutch.", "procedural", "durable personal"),
        ("Always run the tests before you commit.", "procedural", "durable"),
        ("Never push to main.", "procedural", "durable"),
        ("Remember to run `make lint` first.", "procedural", "durable"),
        ("we use pnpm in this repo", "semantic", ""),
        ("Remember that we use pnpm.", "semantic", "durable"),
        ("We decided to drop Redis because it lost jobs.", "semantic", ""),
        ("Let's go with Postgres for the queue.", "semantic", ""),
        ("I'm thinking of visiting Japan in April.", "working", "personal"),
    ],
)
def test_a_statement_is_labelled(message, kind, flags):
    [statement] = said(message)
    assert statement.kind == kind
    assert [flag for flag in ("durable", "sensitive", "personal") if getattr(statement, flag)] == flags.split()
    assert statement.why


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
    assert (statement.text, statement.durable, statement.turn) == ("The boiler is in the attic.", True, 0)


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
    for _ in range(500):
        for statement in said("".join(rng.choices(pieces, k=10))):
            assert statement.text == " ".join(statement.text.split())
            assert statement.text.endswith(".")
            assert 0 < statement.worth <= 1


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
