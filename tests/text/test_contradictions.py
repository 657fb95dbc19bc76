import csv
import random
from collections import Counter
from pathlib import Path

import pytest

from vaultmem.text.contradictions import MAX_LENGTH, clash, topics

with (Path(__file__).parents[2] / "bench/data/conflicts.tsv").open(encoding="utf-8", newline="") as file:
    PAIRS = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
TEXTS = sorted({pair[column] for pair in PAIRS for column in ("older", "newer")})


def verdicts(label):
    return [clash(pair["older"], pair["newer"]) for pair in PAIRS if pair["label"] == label]


def test_most_changes_are_noticed():
    found = verdicts("replaces")
    assert sum(map(bool, found)) / len(found) >= 0.85


def test_facts_that_coexist_raise_few_alarms_and_none_is_certain():
    found = verdicts("coexists")
    assert sum(map(bool, found)) / len(found) <= 0.10
    assert not any(verdict and verdict.certain for verdict in found)


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("I live in Porto", "I moved to Ghent"),
        ("I live in Porto.", "You moved to Ghent on 8 March 2024."),
        ("The user lives in Porto", "Lives in Ghent"),
        ("I live in Porto", "I now live in Smallbridge"),
        ("[[People/Lena Voss|Lena]] lives in [[Graz]]", "[[Lena Voss]] moved to Linz"),
        ("Tomas eats shellfish", "Tomas does not eat shellfish"),
        ("Tomas eats shellfish", "Tomas doesn’t eat shellfish"),
        ("Tomas eats shellfish", "Tomas never eats shellfish"),
        ("Tomas eats shellfish", "Tomas no longer eats shellfish"),
        ("Tomas does not eat shellfish", "Tomas eats shellfish"),
        ("My favourite editor is Vim", "My favorite editor is Helix"),
        ("My manager is Priya", "My manager is Lars"),
        ("The rent is 950 euros", "The rent is 1,020 euros"),
        ("The deadline is 14 May", "The deadline is 2 June"),
        ("The standup is at 9:30", "The standup was moved to 10:15"),
    ],
)
def test_one_value_excludes_the_other(older, newer):
    assert clash(older, newer).certain


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("I live in Porto. I have two cats.", "I moved to Ghent"),
        ("I live in Porto and work at a bakery", "I moved to Ghent"),
        ("I live in Porto with my wife", "I moved to Ghent"),
        ("I live in Porto", "I moved to Ghent in 2010"),
        ("I live in Portugal", "I moved to Porto"),
        ("I live in London", "I live in Hackney"),
        ("He lives in Porto", "He lives in Ghent"),
        ("My friend lives in Porto", "My friend lives in Ghent"),
        ("I work at Bosch", "I work at Siemens"),
        ("I keep the receipt of order 17 in the blue folder", "I keep the receipt of order 17 in the red folder"),
        ("The bike is in bay 12", "The bike is in bay 14"),
        ("We use node 18", "We use node 20"),
        ("My gym is on Baker Street", "I cancelled my gym membership"),
        ("Prefers tabs", "Prefers spaces"),
        ("Die Miete beträgt 700 Euro", "Die Miete beträgt 760 Euro"),
    ],
)
def test_a_doubtful_change_is_left_to_the_user(older, newer):
    assert clash(older, newer).certain is False


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Locker 214 holds the tent", "Locker 241 holds the tent"),
        ("Fact number 17 is 40", "Fact number 18 is 41"),
        ("Ines owes Pavel 20 euros", "Pavel owes Ines 20 euros"),
        ("Noor speaks Dutch", "Noor speaks Farsi"),
        ("Noor lives in Leiden", "Noor's brother lives in Cork"),
        ("I live in Porto", "I might move to Ghent"),
        ("I live in Porto", "Have I moved to Ghent?"),
        ("I live in Porto", "I will move to Ghent"),
        ("Atlas: the deadline is 3 May", "Borealis: the deadline is 9 May"),
    ],
)
def test_facts_coexist_in_either_order(older, newer):
    assert clash(older, newer) is None
    assert clash(newer, older) is None


def test_a_text_never_clashes_with_itself_however_it_is_typed():
    for text in TEXTS:
        for retyped in (text, text.replace("'", "’"), text.replace(" ", "\N{NO-BREAK SPACE}"), f" {text}\r\n"):
            assert clash(text, retyped) is None, text
            assert topics(text) == topics(retyped), text


def test_texts_that_clash_share_a_topic():
    rng = random.Random(1)
    clashing = [pair for pair in (rng.sample(TEXTS, 2) for _ in range(30_000)) if clash(*pair)]
    assert clashing
    assert all(topics(older) & topics(newer) for older, newer in clashing)


def test_topics_are_few_and_selective():
    filed = Counter(key for text in TEXTS for key in topics(text))
    assert "i" not in filed
    assert filed.total() < 4 * len(TEXTS)
    assert max(filed.values()) < len(TEXTS) / 20


@pytest.mark.parametrize(
    "template",
    [
        "Locker {} holds the tent",
        "Fact number {} is about owls",
        "Service-{} runs on Linux",
        "I keep the receipt of order {} in the blue folder",
        "Ana keeps file {} on her desk",
        "I review contract {} for legal",
        "I work on ticket #{}",
    ],
)
def test_one_template_with_other_identifiers_shares_no_topic(template):
    filed = Counter(key for n in range(200) for key in topics(template.format(n)))
    assert max(filed.values()) == 1


def test_long_texts_are_not_compared():
    padding = " " * MAX_LENGTH
    assert topics("I live in Porto" + padding) == frozenset()
    assert clash("I live in Porto" + padding, "I moved to Ghent") is None


def test_any_jumble_of_words_is_read_without_error():
    rng = random.Random(2)
    odd = ["[[", "]]", "|", "'s", "n't", ":", ",", "and", "and", "is", "not", "user", "\n", "東京", "\ud800"]
    words = " ".join(TEXTS).split() + odd * 600
    for _ in range(6000):
        older = rng.choices(words, k=rng.randrange(9))
        newer = [word if rng.random() < 0.7 else rng.choice(words) for word in older]
        found = clash(" ".join(older), " ".join(newer))
        assert found is None or older != newer
