"""One clause of a plan, put into the past. Dates arrive blanked with #."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vaultmem.text.english import DETERMINERS, HEDGES, PAST_VERB, has, starts
from vaultmem.text.plans.pinning import Edit
from vaultmem.text.plans.verbs import past_wording
from vaultmem.text.plans.vocabulary import (
    AUXILIARY,
    MOVING,
    PAST,
    PRONOUNS,
    SIMPLE_PRESENT,
    SUBORDINATE,
    Timing,
)

_OPENING_DATE = r"(?i)[^\w#]*(?:(?:(?:on|in|early|late|later|by) )*#+,? (?!is\b))?"
_BELIEF = r"(?:\w+ ){1,2}(?P<verb>(?P<lemma>think|hope|expect|believe|guess|reckon)s?)(?: that)? (?=\w)"
_JOINED_WORD = r"(?:,? and|,? then|,? but|,)(?: then)? ([a-z]+)\b"
_NO_VERBS = f"{DETERMINERS}|{PRONOUNS}|and|then|but|on|in|at|for|with|to|from|all|not|again|back|by|so"


class Revision(NamedTuple):
    edits: list[Edit]
    subject: str


def in_the_past(clause: str, timing: Timing, hedged: bool, earlier: str) -> Revision | None:
    """The edits that put a clause into the past, and its subject. One with no subject takes the `earlier` one."""
    opening = re.match(_OPENING_DATE, clause)
    start = opening.end() if opening else 0
    verb = re.compile(AUXILIARY).search(clause, start)
    if not verb and not hedged and (edits := _jotting(clause, start, timing)):
        return Revision(edits, "I")
    verb = verb or _simple_present(clause)
    if not verb:
        return None
    subject = clause[start : verb.start()].strip()
    rest = clause[verb.end() :]
    if _date_is_elsewhere(rest):
        return None
    belief = re.match(_BELIEF, subject)
    if belief and verb[0] in PAST:  # "I think I will go" becomes "I thought I would go"
        if not past_wording(subject[belief.end() :], verb[0], rest, timing, hedged=True):
            return None
        thought = Edit(start + belief.start("verb"), start + belief.end("verb"), f"{{VBD:{belief['lemma']}}}")
        return Revision([thought, Edit(verb.start(), verb.end(), PAST[verb[0]])], "")
    subject = subject or earlier
    if not subject or not _is_subject(subject):
        return None
    wording = past_wording(subject, verb[0], rest, timing, hedged=hedged)
    if not wording:
        return None
    end = verb.end() + wording.length
    return Revision([Edit(verb.start(), end, wording.words), *_joined_verbs(clause, end, wording.joined)], subject)


def _simple_present(clause: str) -> re.Match[str] | None:
    """The first such verb that is no noun or infinitive."""
    for match in re.finditer(SIMPLE_PRESENT, clause):
        if not has(rf"(?:{DETERMINERS}|to|\w+'s)(?= $)", clause[: match.start()]):
            return match
    return None


def _jotting(clause: str, start: int, timing: Timing) -> list[Edit] | None:
    """The edits to a plan with no subject: "Flying to Oslo on Friday", "Will call Jo tomorrow"."""
    said = clause[start:]
    if re.match("Will(?= [a-z])", said):
        verb = "will"
        verb_end = start + len("Will")
        rest = clause[verb_end:]
    elif re.match(rf"(?i:{MOVING}) (?:to|with|out|back|home|[A-Z])", said):
        verb = "am"
        verb_end = start - 1  # as if "am" and a space stood before it
        rest = " " + said[0].lower() + said[1:]
    else:
        return None
    wording = past_wording("I", verb, rest, timing, hedged=False)
    if not wording or not wording.length or _date_is_elsewhere(rest):
        return None
    end = verb_end + wording.length
    return [Edit(start, end, wording.words), *_joined_verbs(clause, end, wording.joined)]


def _joined_verbs(clause: str, start: int, form: str) -> Iterator[Edit]:
    """Further verbs under the same auxiliary: "will pack and leave", "is flying out and coming back"."""
    if not form:
        return
    for match in re.compile(_JOINED_WORD).finditer(clause, start):
        word = match[1]
        between = clause[start : match.start()]
        after = clause[match.end() :]
        if form == "base" and re.search(rf"\bto (?!(?:{DETERMINERS})\b)[a-z][^#]*$", between):
            return  # in "will go to buy bread and see Jo", "see" may go with "to"
        if has(_NO_VERBS, word) or not _has_form(word, form) or between.endswith("ing"):
            continue
        acts = starts(f"{DETERMINERS}|it|them|him|up|out|back|home", after) or has(f"{MOVING}|{SIMPLE_PRESENT}", word)
        if acts or not between or (between.endswith("#") and "#" in after):
            tag = "VBN" if form == "perfect" else "VBD"
            yield Edit(*match.span(1), f"{{{tag}:{word}}}")
        elif form in ("base", "ing"):
            yield Edit(*match.span(1), f"{{if_verb:{word}}}")


def _has_form(word: str, form: str) -> bool:
    if word.endswith("ing"):
        return form == "ing"
    if word.endswith("s"):
        return form == "s"
    return form != "ing"


def _is_subject(words: str) -> bool:
    """Whether these words name someone or something, and hide no verb that governs the plan ("I doubt we")."""
    words = re.sub(rf"(?i)\b(?:{HEDGES}|also|then|so|both|all|really|still|apparently),? ?", "", words).strip()
    inner_start = rf"(?<!and)(?<!,)(?<!\bof)(?<!\bin)(?<!\bat)(?<!\bto)(?<!for)(?<!with) (?:{DETERMINERS}|{PRONOUNS})\b"
    governing = rf"\b(?:{SUBORDINATE}|please|remember|nobody) (?!and)|\w(?<!the)(?<!\bmy)(?<!our) (?:{PAST_VERB})\b"
    return len(words.split()) <= 8 and not re.search(f"(?i){inner_start}|{governing}", words)


def _date_is_elsewhere(rest: str) -> bool:
    """Whether another verb stands between this one and the date: "the book I lent", "the bug reported on Friday"."""
    between = rest.rpartition("#")[0] + "#"
    no_causative = "(?<!having )(?<!getting )(?<!get )"  # "having the roof fixed in May" is one plan
    participle = rf"{no_causative}\b(?:{DETERMINERS}) [a-z ]*[a-z] (?:{PAST_VERB}|due|ending) (?:on |in |for )?#"
    return has(SUBORDINATE, between) or bool(re.search(f"{AUXILIARY}|{participle}", between.replace(" have", "", 1)))
