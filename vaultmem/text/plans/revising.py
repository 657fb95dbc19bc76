"""Plans put into the past once their date has gone by. A wrong change is worse than none, so doubt changes nothing."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from vaultmem.text.dates import Mention, mentions
from vaultmem.text.english import DETERMINERS, HEDGES, MONTHS, WEEKDAYS, has
from vaultmem.text.plans.clauses import Revision, in_the_past
from vaultmem.text.plans.events import is_generic
from vaultmem.text.plans.inflecting import inflected
from vaultmem.text.plans.pinning import HABIT, Edit, edited, lead_of, written_out
from vaultmem.text.plans.vocabulary import (
    ARRANGED,
    AUXILIARY,
    MOVING,
    PRONOUNS,
    SIMPLE_PRESENT,
    Timing,
)
from vaultmem.text.prose import sentences

_LONGEST_SENTENCE = 600
_DOUBT = (
    f"{HABIT}|if|unless|whether|never|onwards?|beyond|for example|e\\.g|says?|said|told|wrote|reads|asked|"
    "doubts?|fears?|claims|predicts|suggests|promises|bet|rumou?r|sure"
)
_HEDGED = f"{HEDGES}|depending|assuming|provided|permitting|i think|i hope|or|by the"
_ONE_OCCASION = rf"{MOVING}|will (?:begin|start|resume|end|be (?:held|\w+ed))"
_TIMETABLE = "(?:{0}), (?:{0})(?:,| and)".format("|".join(MONTHS + WEEKDAYS))
_OPEN_ENDED = (
    r"(?i)(?:^|(?<!\bis)(?<!\bare)(?<!\bam)(?<!'\w)(?<!'re)(?<!\bbe) )(?:starting|beginning|effective) (?:\w+ )?$"
)
_JOINT = r"[;:] | [–—-] |(?:,? (?:and|but|so|because|while|where|which|although|then)|,)(?: then)? "
_NOUN_AND_VERB = rf"(?:{DETERMINERS}|[A-Z]\w+)\b(?: [\w']+){{0,3}}? ?(?:{AUXILIARY}|{SIMPLE_PRESENT})"
_OPENS_A_CLAUSE = rf"(?:(?:on |in )?#+,? )?(?:{AUXILIARY}|(?i:{PRONOUNS})\b(?! (?:on |in )?#)|{_NOUN_AND_VERB})"
_HAS_FINITE_VERB = rf"{AUXILIARY}|{SIMPLE_PRESENT}|\b(?:I|[Ww]e|[Ss]?[Hh]e|[Tt]hey) (?!and)\w"


class _Plan(NamedTuple):
    ends: date
    edits: list[Edit]


def _clause_spans(sentence: str) -> Iterator[tuple[int, int]]:
    """The start and end of each clause. A conjunction or a comma parts two only where each has a finite verb."""
    start = 0
    for joint in re.finditer(_JOINT, sentence):
        left = sentence[start : joint.start()]
        right = sentence[joint.end() :]
        if _parts_clauses(left, joint[0], right):
            yield start, joint.start()
            start = joint.end()
    yield start, len(sentence)


def _parts_clauses(left: str, joint: str, right: str) -> bool:
    if joint[0] in ";:":
        return True
    if not re.search(_HAS_FINITE_VERB, left):
        return False
    return bool(re.match(_OPENS_A_CLAUSE, right)) or has("because|which|where|while", joint)


def _timing(sentence: str, dates: list[Mention], said: date) -> Timing | None:
    """What the dates of a clause tell of its occasion, or None if they put no end to it."""
    first = dates[0]
    last = dates[-1]
    words = sentence[last.start : last.end].lower()
    lead = lead_of(sentence, last)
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
    if lead in ("for", "to") and len(dates) == 1 and not has(f"{ARRANGED}|aiming", sentence):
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
    blanked = _blanked(sentence, dates)
    subject = ""
    ends = None  # the end of the plan in the clause before
    for start, end in _clause_spans(blanked):
        clause = blanked[start:end]
        own = [mention for mention in dates if start <= mention.start < end]
        timing: Timing | None = None
        if own:
            timing = _timing(sentence, own, said)
            ends = own[-1].last
        elif ends and _shares_the_date(blanked[:start], clause):
            timing = "loose"
        # A deadline is worded like a hedge: nothing says that it was met.
        has_deadline = any(lead_of(sentence, mention) in ("by", "before") for mention in own)
        revision = _revision(clause, timing, has_deadline or has(_HEDGED, clause), subject)
        if not revision or not ends:
            ends = None
            continue
        subject = revision.subject
        edits = [edit.moved(start) for edit in revision.edits]
        for mention in own:
            if edit := written_out(sentence, mention):
                edits.append(edit)
        yield _Plan(ends, edits)


def _blanked(sentence: str, dates: list[Mention]) -> str:
    """The sentence at its own length, with # for its dates and spaces for remarks such as ", who is 80,"."""
    edits = [Edit(each.start, each.end, "#" * (each.end - each.start)) for each in dates]
    blanked = edited(sentence.replace("#", "_"), edits)
    return re.sub(r", (?:who|which) [^,#]*,", lambda remark: " " * len(remark[0]), blanked)


def _shares_the_date(before: str, clause: str) -> bool:
    """As in "… in May, and I will stay with Jo"."""
    if not before.endswith(("and ", "where ", ", ")) or has("after|later|then", clause):
        return False
    return has(f"will|ll|gonna|{MOVING}", clause)


def _revision(clause: str, timing: Timing | None, hedged: bool, earlier_subject: str) -> Revision | None:
    if not timing:
        return None
    revision = in_the_past(clause, timing, hedged, earlier_subject)
    if revision and timing in ("loose", "day") and is_generic(revision.subject) and not has(_ONE_OCCASION, clause):
        return None  # "Invoices are due on Friday"
    return revision


def _plans(text: str, said: date) -> Iterator[_Plan]:
    if not any(mention.last >= said for mention in mentions(text, said, ahead=True)):
        return
    for offset, sentence in sentences(text):
        if len(sentence) > _LONGEST_SENTENCE:
            continue
        for plan in _sentence_plans(sentence, said):
            yield _Plan(plan.ends, [edit.moved(offset) for edit in plan.edits])


def plan_ends(text: str, said: date) -> date | None:
    """The first day after which `revise` may have something to do, or None if it never will."""
    return min((plan.ends for plan in _plans(text, said)), default=None)


def _due_edits(text: str, said: date, today: date) -> list[Edit]:
    edits: list[Edit] = []
    for plan in _plans(text, said):
        if plan.ends < today:
            with suppress(LookupError):
                edits += [edit._replace(words=inflected(edit.words)) for edit in plan.edits]
    return edits


def revise(text: str, said: date, today: date) -> str | None:
    """The text with each plan whose date has wholly passed put into the past, or None if there is none."""
    revised = edited(text, _due_edits(text, said, today))
    if revised == text:
        return None
    if _due_edits(revised, said, today):
        return None  # a plan that shows only after the edits means that a sentence was misread
    return revised


def unrevise(text: str, original: str, said: date, today: date) -> str | None:
    """`text` with each plan made a plan again that was revised before its date had passed, or None if none was.

    What was typed around the revised words stays.
    """
    right = revise(original, said, today) or original
    stepwise = right
    days_still_to_come = {plan.ends + timedelta(days=1) for plan in _plans(original, said) if plan.ends >= today}
    for day in sorted(days_still_to_come):
        stepwise = revise(stepwise, said, day) or stepwise
        for early in (revise(original, said, day), stepwise):
            if early and early != right and early in text:
                return text.replace(early, right, 1)
    return None
