"""Plans put into the past once their date has gone by. A wrong change is worse than none, so doubt changes nothing."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from vaultmem.text.dates import Mention, mentions
from vaultmem.text.english import DETERMINERS, HEDGES, MONTHS, WEEKDAYS, has
from vaultmem.text.plans import clauses
from vaultmem.text.plans.clauses import AUXILIARY, PRONOUNS, SIMPLE_PRESENT
from vaultmem.text.plans.pinning import HABIT, Edit, edited, lead_of, written_out
from vaultmem.text.prose import sentences

_LONGEST_SENTENCE = 600
_DOUBT = (
    f"{HABIT}|if|unless|whether|never|onwards?|beyond|for example|e\\.g|says?|said|told|wrote|reads|asked|"
    "doubts?|fears?|claims|predicts|suggests|promises|bet|rumou?r|sure"
)
_HEDGED = f"{HEDGES}|depending|assuming|provided|permitting|i think|i hope|or|by the"
_ONE_OCCASION = rf"{clauses.MOVING}|will (?:begin|start|resume|end|be (?:held|\w+ed))"
_TIMETABLE = "(?:{0}), (?:{0})(?:,| and)".format("|".join(MONTHS + WEEKDAYS))
_OPEN_ENDED = (
    r"(?i)(?:^|(?<!\bis)(?<!\bare)(?<!\bam)(?<!'\w)(?<!'re)(?<!\bbe) )(?:starting|beginning|effective) (?:\w+ )?$"
)


class _Plan(NamedTuple):
    ends: date
    edits: list[Edit]


def _clause_spans(sentence: str) -> Iterator[tuple[int, int]]:
    """A conjunction or a comma parts two clauses only where each side has a finite verb."""
    start = 0
    finite = rf"(?:{DETERMINERS}|[A-Z]\w+)\b(?: [\w']+){{0,3}}? ?(?:{AUXILIARY}|{SIMPLE_PRESENT})"
    opening = rf"(?:(?:on |in )?#+,? )?(?:{AUXILIARY}|(?i:{PRONOUNS})\b(?! (?:on |in )?#)|{finite})"
    complete = rf"{AUXILIARY}|{SIMPLE_PRESENT}|\b(?:I|[Ww]e|[Ss]?[Hh]e|[Tt]hey) (?!and)\w"
    joints = r"[;:] | [–—-] |(?:,? (?:and|but|so|because|while|where|which|although|then)|,)(?: then)? "
    for joint in re.finditer(joints, sentence):
        left, right = sentence[start : joint.start()], sentence[joint.end() :]
        if joint[0][0] in ";:" or (
            re.search(complete, left) and (re.match(opening, right) or has("because|which|where|while", joint[0]))
        ):
            yield start, joint.start()
            start = joint.end()
    yield start, len(sentence)


def _timing(sentence: str, dates: list[Mention], said: date) -> clauses.Timing | None:
    """What the dates of a clause tell of its occasion, or None if they put no end to it."""
    first, last = dates[0], dates[-1]
    words, lead = sentence[last.start : last.end].lower(), lead_of(sentence, last)
    has_year = re.search(r"\d{4}", words)
    if any(one.first > other.first or (other.first - one.last).days > 300 for one, other in pairwise(dates)):
        return None
    if first.last < said or any(written_out(sentence, mention) is None for mention in dates):
        return None
    if first.unit == "day" and (first.last - said).days > 334 and not has_year:
        return None  # more likely the day that has just gone by
    if lead in ("since", "after", "as of", "about") or re.search(_OPEN_ENDED, sentence[: last.start]):
        return None
    if lead == "of" and not has("(?:end|start|beginning|middle|half|rest|most|all|week|weekend) of", sentence):
        return None  # "the notes of 2 February"
    if lead == "from" and (last.unit != "day" or last.first == last.last):
        return None
    if lead in ("for", "to") and len(dates) == 1 and not has(f"{clauses.ARRANGED}|aiming", sentence):
        return None
    is_under_way = words.startswith("this") and last.first <= said and last.unit not in ("day", "weekend")
    if words == "today" or (is_under_way and lead != "of"):
        return "now"
    if has(_TIMETABLE, sentence):
        return None  # "in April, July and October" is a timetable
    if words in WEEKDAYS or (last.unit == "month" and words.isalpha()):
        return "loose"
    return "once" if last.relative or has_year else "day"


def _sentence_plans(sentence: str, said: date) -> Iterator[_Plan]:
    dates = mentions(sentence, said, ahead=True)
    if not dates or "?" in sentence or has(_DOUBT, sentence):
        return
    blanked = edited(sentence.replace("#", "_"), [(m.start, m.end, "#" * (m.end - m.start)) for m in dates])
    blanked = re.sub(r", (?:who|which) [^,#]*,", lambda aside: " " * len(aside[0]), blanked)
    subject, ends = "", None
    for start, end in _clause_spans(blanked):
        clause = blanked[start:end]
        own = [mention for mention in dates if start <= mention.start < end]
        timing = _timing(sentence, own, said) if own else None
        if (
            ends
            and not own
            and blanked[:start].endswith(("and ", "where ", ", "))
            and not has("after|later|then", clause)
        ):
            # "… in May, and I will stay with Jo" shares the date.
            timing = "loose" if has(f"will|ll|gonna|{clauses.MOVING}", clause) else None
        # A deadline is worded like a hedge: nothing says that it was met.
        hedged = has(_HEDGED, clause) or any(lead_of(sentence, mention) in ("by", "before") for mention in own)
        found = clauses.in_the_past(clause, timing, hedged, subject) if timing else None
        if found and timing in ("loose", "day") and clauses.is_generic(found[1]) and not has(_ONE_OCCASION, clause):
            found = None  # "Invoices are due on Friday"
        ends = (own[-1].last if own else ends) if found else None
        if found and ends:
            edits, subject = found
            edits = [(start + left, start + right, words) for left, right, words in edits]
            edits += filter(None, (written_out(sentence, mention) for mention in own))
            yield _Plan(ends, edits)


def _plans(text: str, said: date) -> Iterator[_Plan]:
    if any(mention.last >= said for mention in mentions(text, said, ahead=True)):
        for offset, sentence in sentences(text):
            for plan in _sentence_plans(sentence, said) if len(sentence) <= _LONGEST_SENTENCE else ():
                yield plan._replace(edits=[(offset + left, offset + right, words) for left, right, words in plan.edits])


def plan_ends(text: str, said: date) -> date | None:
    """The first day after which `revise` may have something to do, or None if it never will."""
    return min((plan.ends for plan in _plans(text, said)), default=None)


def _due_edits(text: str, said: date, today: date) -> list[Edit]:
    edits: list[Edit] = []
    for plan in _plans(text, said):
        if plan.ends < today:
            with suppress(LookupError):
                edits += [(*edit[:2], re.sub(r"\{(\w+):(\w+)\}", clauses.inflect, edit[2])) for edit in plan.edits]
    return edits


def revise(text: str, said: date, today: date) -> str | None:
    """The text with each plan whose date has wholly passed put into the past, or None if there is none."""
    revised = edited(text, _due_edits(text, said, today))
    # A plan that shows only after the edits means that a sentence was misread.
    return revised if revised != text and not _due_edits(revised, said, today) else None


def unrevise(text: str, original: str, said: date, today: date) -> str | None:
    """`text` with each plan made a plan again that was revised before its date had passed, or None if none was.

    What was typed around the revised words stays.
    """
    right = revise(original, said, today) or original
    stepwise = right
    for day in sorted({plan.ends + timedelta(days=1) for plan in _plans(original, said) if plan.ends >= today}):
        stepwise = revise(stepwise, said, day) or stepwise
        for early in (revise(original, said, day), stepwise):
            if early and early != right and early in text:
                return text.replace(early, right, 1)
    return None
