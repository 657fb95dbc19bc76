"""The past of one finite verb, given the words on both sides of it. Verbs leave as templates for `inflecting`."""

import re
from typing import NamedTuple

from vaultmem.text.english import DETERMINERS, has, starts
from vaultmem.text.plans.events import head_of, is_one_event
from vaultmem.text.plans.vocabulary import (
    ADVERBS,
    ARRANGED,
    AWAITING,
    CALENDAR,
    EVENTS,
    HAVE,
    MOVING,
    PAST,
    PLACES,
    PRONOUNS,
    RECURRING,
    UNDECIDED,
    WILL,
    WISHES,
    Timing,
)

# What follows a finite verb, up to its main word. Every part is optional.
_VERB_GROUP = (
    rf"(?P<early_adverbs>{ADVERBS})(?P<not> not)?(?P<late_adverbs>{ADVERBS})(?P<be>%s)"
    r"(?P<going_to> going to(?= [a-z])| gonna)?(?: (?P<main>[\w-]+))?"
)
_BE_BEFORE_PARTICIPLE = "(?: be(?= [a-z]+ing ))?"
_AWAITED = rf"(?:(?:^ for|about|from|towards?|ahead of) (?:{DETERMINERS})|for .*(?:{EVENTS})s?)\b[^#]*#"


class Wording(NamedTuple):
    words: str  # for the finite verb
    length: int = 0  # how much of the text after that verb they replace too
    joined: str = ""  # the form of further verbs that must change with it: base, ing, s or perfect


def past_wording(subject: str, verb: str, rest: str, timing: Timing, *, hedged: bool) -> Wording | None:
    """The words that put a plan's verb into the past, or None if it is no plan. A `hedged` one may have failed."""
    group = _VerbGroup(subject, verb, rest, timing, hedged)
    if verb in ("might", "may", "could"):
        return group.possibility()
    if verb in ("would", "'d"):
        return group.liking()
    if verb in ("must", "should", "can't", "cannot"):
        return group.duty()
    if verb in ("don't", "doesn't"):
        return group.denied_wish()
    if verb in HAVE or has(f"(?:{WISHES})(?:e?s)?", verb):
        return group.wish_or_possession()
    if verb not in PAST:
        return group.simple_present()
    if verb in WILL:
        return group.future()
    return group.state_or_progress(group.backshifted)


def _was(subject: str) -> str:
    """The past of "be" that agrees with a subject."""
    head = head_of(subject).split() or ["it"]
    noun = head[-1]
    if "and" in head or has("we|you|they|people|children|men|women|both", noun):
        return "were"
    if noun.isalpha() and noun.endswith("s"):
        return f"{{was:{noun}}}"
    return "was"


class _VerbGroup:
    """A finite verb and the words that go with it, with a method for each sort of verb."""

    def __init__(self, subject: str, verb: str, rest: str, timing: Timing, hedged: bool) -> None:
        parts = re.match(_VERB_GROUP % (_BE_BEFORE_PARTICIPLE if verb in WILL else ""), rest)
        assert parts  # every part is optional
        self.subject = subject
        self.verb = verb
        self.rest = rest
        self.timing = timing
        self.hedged = hedged
        self.parts = parts
        self.adverbs = parts["early_adverbs"] + parts["late_adverbs"]
        self.negation = "n't" if verb.endswith("n't") else parts["not"] or ""
        self.main = parts["main"] or ""
        self.after = rest[parts.end() :]
        self.has_main_verb = self.main.isalpha() and self.main.islower()
        self.is_perfect = self.main == "have" and not starts(f"to|{DETERMINERS}", self.after)
        self.was = _was(subject) if verb in WILL else PAST.get(verb, "").removesuffix("n't")
        self.backshifted = Wording(PAST.get(verb, f"{{VBD:{verb}}}"))  # only the finite verb changes

    def possibility(self) -> Wording | None:
        """As in "might go", which becomes "might have gone"."""
        if not self.has_main_verb or self.is_perfect or (self.verb == "could" and self.negation):
            return None
        words = f"{self.verb}{self.negation}{self.adverbs} have {{VBN:{self.main}}}"
        return Wording(words, self.parts.end(), "perfect")

    def liking(self) -> Wording | None:
        """As in "would like to", which becomes "wanted to"."""
        if self.main in ("like", "love") and starts("to", self.after) and not self.negation:
            return Wording("wanted", self.parts.end())
        return None

    def duty(self) -> Wording | None:
        """As in "must go", which becomes "had to go"."""
        is_rule = self.timing == "loose" and (not starts(PRONOUNS, self.subject) or starts("you", self.subject))
        if self.is_perfect or is_rule or self.parts["not"]:
            return None
        if self.verb == "should":
            return Wording(f"{_was(self.subject)} supposed to")
        return self.backshifted

    def denied_wish(self) -> Wording | None:
        """As in "don't plan to"."""
        if has(f"{WISHES}|have", self.main) and starts("to", self.after):
            return self.backshifted
        return None

    def wish_or_possession(self) -> Wording | None:
        """As in "hope to" and "have got an exam"."""
        skipped = len(" got") if self.main == "got" else 0
        rest = self.rest[skipped:]
        is_wish = starts(r"to|on \w+ing|plans|until", rest)
        if is_wish or (self.verb in HAVE and is_one_event(self.subject, self.verb, rest, self.timing)):
            return self.backshifted._replace(length=skipped)
        return None

    def simple_present(self) -> Wording | None:
        """As in "My lease ends in June"."""
        if not self.hedged and is_one_event(self.subject, self.verb, self.rest, self.timing):
            return self.backshifted._replace(joined="s")
        return None

    def future(self) -> Wording | None:
        """As in "will go" and "will be going"."""
        if not self.has_main_verb or (self.timing == "loose" and has(CALENDAR, self.subject)):
            return None
        was = self.was + self.negation + self.adverbs
        if self.hedged or self.is_perfect or self.main == "try":
            return Wording(f"{was} going to", self.parts.end("late_adverbs"))
        if self.parts["be"]:
            return self.state_or_progress(Wording(was, self.parts.end("be")))
        form = "any_verb" if starts(f"{DETERMINERS}|on|#", self.after) else "VBD"
        return self._happened(self.main, form, "base", self.parts.end())

    def state_or_progress(self, backshifted: Wording) -> Wording | None:
        """After a form of "be": "is due", "am away", "are flying", "am going to call"."""
        complement = self.rest[self.parts.end("be") :]
        if starts(f"{UNDECIDED}|{ARRANGED}", complement):
            if has(RECURRING, self.subject) and self.timing != "once":
                return None
            if self.adverbs == " currently":
                return Wording(self.was + self.negation, self.parts.end("be"))
            return backshifted
        is_progressive = self.parts["going_to"] or (self.has_main_verb and self.main.endswith("ing"))
        if not is_progressive:
            return backshifted if is_one_event(self.subject, self.verb, complement, self.timing) else None
        if self.hedged:
            return backshifted
        if self.parts["going_to"]:
            return self._going_to()
        if not has(MOVING, self.main):
            # In "I am saving for a trip in June" the date is the trip's, and the saving is going on now.
            if re.search(_AWAITED, self.after) or starts(AWAITING, complement) or has("still|currently", self.adverbs):
                return None
            if self.timing == "now":
                return backshifted
        return self._happened(self.main, "VBD", "ing", self.parts.end())

    def _going_to(self) -> Wording:
        goes_to_work = self.main == "work" and starts("(?:on )?#|$", self.after)
        if has(f"{DETERMINERS}|{PLACES}", self.main) or goes_to_work:
            return self._happened("go", "VBD", "ing", self.parts.end("be") + len(" going"))
        form = "any_verb" if starts(DETERMINERS, self.after) else "going_to"
        return self._happened(self.main, form, "base", self.parts.end())

    def _happened(self, word: str, form: str, joined: str, length: int) -> Wording:
        """The simple past of `word`, in place of the group."""
        if word in ("be", "being"):
            return Wording(self.was + self.negation + self.adverbs, length)
        if self.negation:
            return Wording(f"did{self.negation}{self.adverbs} {{VB:{word}}}", length)
        return Wording(f"{self.adverbs} {{{form}:{word}}}".lstrip(), length, joined)
