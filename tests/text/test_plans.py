import csv
import random
import re
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import pytest

from vaultmem.text.plans import pin_dates, plan_ends, revise

SAID, LATER = date(2026, 3, 11), date(2027, 6, 1)
LINES = (Path(__file__).parents[2] / "bench/data/plans.tsv").read_text(encoding="utf-8").splitlines()
EXAMPLES = list(csv.DictReader(LINES, delimiter="\t", quoting=csv.QUOTE_NONE))
TEXTS = [example["text"] for example in EXAMPLES]
UNKNOWN_DATES = {
    "My parents are coming over for Christmas.",
    "We intend to hire two engineers in Q3.",
    "I'm buying a new laptop at the end of the month.",
}


def revised_example(example):
    return revise(example["text"], date.fromisoformat(example["said"]), date.fromisoformat(example["read"]))


@pytest.mark.parametrize("example", EXAMPLES, ids=TEXTS)
def test_an_example_is_revised_rightly_or_not_at_all(example):
    if revised := revised_example(example):
        assert example["expected"]
        assert re.search(example["expected"], revised)
        assert revised_example(example | {"text": revised}) is None
    else:
        assert not example["expected"] or example["text"] in UNKNOWN_DATES


@pytest.mark.parametrize(
    "text",
    [
        "Roses will flower in June.",
        "Backups are scheduled for Sunday at 2am.",
        "Rent is due on Friday.",
        "Our fiscal quarter ends on 31 March.",
        "I'm in the office on Tuesday and Thursday.",
        "We have to file VAT in April, July, October and January.",
        "You should prune roses in April.",
        "I turn the compost in April.",
    ],
)
def test_a_habit_is_no_plan(text):
    assert plan_ends(text, SAID) is None


def test_nothing_changes_until_the_plan_ends():
    rng = random.Random(1)
    for text in TEXTS:
        said = SAID + timedelta(rng.randrange(-400, 400))
        assert revise(text, said, plan_ends(text, said) or date.max) is None


def test_the_next_plan_is_due_once_the_first_is_revised():
    text = "I am going to Bath in April. Jo is going to Hull in July."
    assert plan_ends(text, SAID) == date(2026, 4, 30)
    assert plan_ends(revise(text, SAID, date(2026, 5, 1)), SAID) == date(2026, 7, 31)


def test_lines_are_revised_alike_whatever_surrounds_them():
    rng = random.Random(2)
    for _ in range(200):
        lines, gap = rng.sample(TEXTS, 3), rng.choice(["\n\n", "\r\n\r\n"])
        text = gap.join(lines)
        assert (revise(text, SAID, LATER) or text) == gap.join(revise(line, SAID, LATER) or line for line in lines)


@pytest.mark.parametrize("frame", ["```\n{}\n```", "> {}", "<!-- {} -->", "    echo {}"])
def test_quotations_and_code_are_left_alone(frame):
    for text in map(frame.format, TEXTS):
        assert revise(text, SAID, LATER) is None
        assert pin_dates(text, SAID) == text


def test_spliced_sentences_raise_nothing_and_settle_in_one_pass():
    rng = random.Random(3)
    for _ in range(1500):
        one, other = (text.split() for text in rng.sample(TEXTS, 2))
        text = " ".join(one[: rng.randrange(len(one) + 1)] + other[rng.randrange(len(other)) :])
        if revised := revise(text, SAID, LATER):
            assert "{" not in revised
            assert revise(revised, SAID, LATER) is None, text
        pinned = pin_dates(text, SAID)
        assert pin_dates(pinned, SAID) == pinned, text


@pytest.mark.parametrize(
    ("text", "pinned"),
    [
        ("I saw the dentist yesterday", "I saw the dentist on 8 March 2024"),
        ("Yesterday I saw the dentist.", "On 8 March 2024 I saw the dentist."),
        ("I have had a cold since last Tuesday.", "I have had a cold since 5 March 2024."),
        ("We met on Monday. I will call on Monday.", "We met on 4 March 2024. I will call on 11 March 2024."),
        ("We moved here two years ago.", "We moved here in 2022."),
        ("I sold it a few days ago.", "I sold it around 6 March 2024."),
        ("I am moving next month.", "I am moving in April 2024."),
        ("I slept badly last night.", "I slept badly on 8 March 2024 at night."),
        ('She sang "Yesterday" and ran `at tomorrow` on [[Today]].', None),
        ("I read USA Today and yesterday's post.", None),
        ("I swim on Monday.", None),
        ("I can build a shed in two days.", None),
        ("我昨天去了", None),
    ],
)
def test_pin_dates(text, pinned):
    assert pin_dates(text, date(2024, 3, 9)) == (pinned or text)


def test_the_lexicon_is_loaded_only_for_a_revision():
    script = (
        "import sys; from datetime import date; from vaultmem.text.plans import plan_ends, revise;"
        "text, said = 'I am flying to Oslo in May.', date(2026, 1, 1);"
        "assert plan_ends(text, said) and not revise(text, said, said) and 'lemminflect' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
