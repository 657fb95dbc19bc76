"""Whether a clause tells of one event, or of a habit or a whole sort of things. Dates arrive blanked with #."""

import re

from vaultmem.text.english import DETERMINERS, PAST_VERB, PERSONS, has, starts
from vaultmem.text.plans.vocabulary import (
    EVENTS,
    HAVE,
    ONE_OFF,
    PAST,
    PRONOUNS,
    RECURRING,
    WHEREABOUTS,
    Timing,
)


def is_generic(subject: str) -> bool:
    """Whether a subject seems to name a whole sort: "A rose", "Visitors". Short words such as "Lars" are names."""
    head = head_of(subject)
    if has(rf"new|friend|colleague|and|\w+'s|(?:{EVENTS})s?", head):
        return False
    if starts("an?", head):
        return not head.endswith(("er", "or", "ian"))  # someone who comes to do a job
    is_plural = re.search(r"(?:\w{4}[^\Wsaiou]|[sxe]e)s$", head)
    return bool(is_plural) and not starts(f"{DETERMINERS}|these|both|two", head)


def head_of(subject: str) -> str:
    """A subject up to its first preposition."""
    return re.split(r" (?:of|in|at|for|from|to|with|on) ", subject)[0]


def is_one_event(subject: str, verb: str, rest: str, timing: Timing) -> bool:
    """Whether a simple present tells of one event ("My lease ends in June") and no habit ("Tulips open in May")."""
    if not _is_one_occasion(timing) and has(RECURRING, subject):
        return False
    if timing == "loose" and re.search(r"#,? (?:and |or )?(?:on |in )?#", rest):
        return False  # several dates make a timetable
    if verb in HAVE or subject.lower() == "there":
        return _has_an_event(rest, timing)
    if verb in PAST:
        return _is_so_once(subject, rest, timing)
    return _happens_once(subject, verb, rest, timing)


def _is_one_occasion(timing: Timing) -> bool:
    return timing in ("once", "now")


def _names_an_event(subject: str) -> bool:
    return has(f"(?:{EVENTS})s?", subject)


def _has_an_event(rest: str, timing: Timing) -> bool:
    """After "have" or "there is": "an exam on Friday"."""
    if starts(rf"been|{PAST_VERB}", rest):
        return False
    is_dated_thing = timing != "loose" and starts(r"an?(?: [\w-]+){1,3} on #", rest) and not has(RECURRING, rest)
    return is_dated_thing or has(EVENTS, rest)


def _is_so_once(subject: str, rest: str, timing: Timing) -> bool:
    """After "is" and its like: "I am away in June", "The exam is on Friday"."""
    if starts(WHEREABOUTS, rest) and not has("best|worst|peak|season|bloom", rest):
        return timing != "loose" or _names_an_event(subject) or starts(PERSONS, subject)
    if starts("closed|shut|busy|free", rest):
        return _is_one_occasion(timing)
    if not starts(r"(?:(?:on|in|from|at [\w:.]+(?: ?[ap]m)?(?: on)?) )?#", rest):
        return False
    return _names_an_event(subject) or (_is_one_occasion(timing) and starts(DETERMINERS, subject))


def _happens_once(subject: str, verb: str, rest: str, timing: Timing) -> bool:
    """With any other verb: "We leave on 14 April"."""
    if not subject:
        return False
    is_singular = verb.endswith("s")
    agrees = is_singular or has(rf"{PRONOUNS}|\w+s", subject.split()[-1]) or " and " in subject
    if not agrees:
        return False
    if _is_one_occasion(timing):
        return True
    is_event = _names_an_event(subject)
    is_personal = starts(rf"my|our|your|his|her|their|{PRONOUNS}|\w+'s", subject) or starts("his|her|a new|at", rest)
    if timing == "day":
        if starts("we|they", subject) and not (has(ONE_OFF, verb) or starts("on", rest)):
            return False  # "We close the books on 30 June"
        return (is_singular or is_personal or is_event) and not re.search("# and (?:on )?#", rest)
    if starts("turns?", verb) and not re.match(r" \d|.{0,12}(?:ty|teen)\b| \w+ (?:in|on) #", rest):
        return False  # "turns 40", but not "turn the compost"
    if re.search(r"\bat (?:\d|noon|midnight)[^#]*#", rest) and not is_event:
        return False  # "The ferry leaves at noon on Sunday" is a timetable
    is_one_off = has(f"(?:{ONE_OFF})(?:e?s)?", verb) or (is_event and is_singular)
    return (is_one_off and (is_personal or is_event)) or has("expires|retires|graduates", verb)
