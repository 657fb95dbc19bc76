import random
import subprocess
import sys
from datetime import date, timedelta

import pytest

from vaultmem.text.dates import mentions, parse_moment

SAID = date(2026, 3, 11)  # a Wednesday


def found(text, **options):
    return [(text[m.start : m.end], str(m.first), str(m.last)) for m in mentions(text, SAID, **options)]


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("Shipped <2025-11-03>T10:00.", "2025-11-03", None),
        ("on <14 April>", "2025-04-14", None),
        ("on <14\u00a0APRIL>", "2025-04-14", None),
        ("<April 14th, 2024> was wet", "2024-04-14", None),
        ("<the 3rd of June>", "2025-06-03", None),
        ("on <Friday, 6 March>", "2026-03-06", None),
        ("<Feb. 29>", "2024-02-29", None),
        ("from <5 to 12 May>", "2025-05-05", "2025-05-12"),
        ("<May 5-12, 2023>", "2023-05-05", "2023-05-12"),
        ("İİ in <July>", "2025-07-01", "2025-07-31"),
        ("what happened in <may>?", "2025-05-01", "2025-05-31"),
        ("<July 2026>", "2026-07-01", "2026-07-31"),
        ("<last March>", "2025-03-01", "2025-03-31"),
        ("in <June next year>", "2027-06-01", "2027-06-30"),
        ("in <2023>", "2023-01-01", "2023-12-31"),
        ("<yesterday>", "2026-03-10", None),
        ("<last night>", "2026-03-10", None),
        ("<tonight>", "2026-03-11", None),
        ("<the day after tomorrow>", "2026-03-13", None),
        ("<last Friday>", "2026-03-06", None),
        ("<last Wednesday>", "2026-03-04", None),
        ("on <Tuesday next week>", "2026-03-17", None),
        ("<next week>", "2026-03-16", "2026-03-22"),
        ("<last weekend>", "2026-03-07", "2026-03-08"),
        ("<last year>", "2025-01-01", "2025-12-31"),
        ("<two weeks ago>", "2026-02-22", "2026-02-28"),
        ("<a few days ago>", "2026-03-06", "2026-03-10"),
        ("<in three days>", "2026-03-14", None),
        ("over <the past month>", "2026-02-11", "2026-03-11"),
        ("<last summer>", "2025-06-01", "2025-08-31"),
        ("<last winter>", "2025-12-01", "2026-02-28"),
        ("我在<2024年3月9日>去了", "2024-03-09", None),
    ],
)
def test_a_date_is_found_and_resolved(text, first, last):
    words = text[text.index("<") + 1 : text.index(">")]
    assert found(text.replace("<", "").replace(">", "")) == [(words, first, last or first)]


def test_ahead_takes_the_next_one():
    firsts = [first for _, first, _ in found("on 14 April, in March, in January, on Monday", ahead=True)]
    assert firsts == ["2026-04-14", "2026-03-01", "2027-01-01", "2026-03-16"]


@pytest.mark.parametrize(
    "text",
    [
        "April and May had lunch with June.",
        "A gift for April, left in May's car.",
        "This may fail, and option 2 may too.",
        "Port 2024 holds 1999 rows, in 2000 files.",
        "We sail every July, on Mondays and every other Friday.",
        "Every year on 3 June we meet.",
        "It was the last week of term.",
        "I finished it in three days.",
        "2024-13-45 and 31 April 2024",
        "A spring broke in the fall.",
    ],
)
def test_what_only_looks_like_a_date(text):
    assert found(text) == []


def test_any_text_on_any_day_gives_ordered_spans():
    rng = random.Random(1)
    vocabulary = "in last next the 0 31 999 2024 may May of to a few days years ago Friday winter - , 年 3月 ٣ İ"
    words = vocabulary.split()
    for _ in range(3000):
        text = " ".join(rng.choices(words, k=8))
        end = 0
        for mention in mentions(text, rng.choice([SAID, date.min, date.max]), ahead=rng.random() < 0.5):
            assert end <= mention.start < mention.end <= len(text)
            assert mention.first <= mention.last
            end = mention.end


def test_every_spelling_of_a_day_means_that_day():
    rng = random.Random(2)
    for _ in range(100):
        day = date(1990, 1, 1) + timedelta(rng.randrange(20000))
        for spelling in ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y", "%Y年%m月%d日"):
            text = day.strftime(spelling)
            assert found(text) == [(text, str(day), str(day))]
            assert parse_moment(text).date() == day


@pytest.mark.parametrize(
    ("value", "moment"),
    [
        ("2026-03-02T09:14:00Z", "2026-03-02T09:14:00+00:00"),
        ("2026.03.02", "2026-03-02T00:00:00"),
        ("March 2, 2026 9:14\u202fPM", "2026-03-02T21:14:00"),
        ("2 March 2026 09:14 GMT+2", "2026-03-02T09:14:00+02:00"),
        ("[[2026-03-02]]", "2026-03-02T00:00:00"),
        ("2026-03", "2026-03-01T00:00:00"),
        ("25/03/2026", "2026-03-25T00:00:00"),
        ("03/25/2026", "2026-03-25T00:00:00"),
    ],
)
def test_a_typed_moment(value, moment):
    assert parse_moment(value).isoformat() == moment


@pytest.mark.parametrize("value", ["", "01/02/2024", "2 March", "2026", "9:14", "{{date}}", "2024-13-45", "9" * 50])
def test_a_partial_or_ambiguous_moment_is_none(value):
    assert parse_moment(value) is None


def test_common_calls_load_no_heavy_module():
    script = (
        "import sys, datetime; from vaultmem.text.dates import mentions, parse_moment;"
        "mentions('last March', datetime.date(2026, 1, 1)); parse_moment('2026-03-02');"
        "assert not {'dateutil', 'dataclasses'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
