"""One clause of a plan, put into the past.

Dates arrive blanked with #. Verbs leave as templates, such as "{VBD:fly}", so that finding a plan loads no lexicon.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from vaultmem.text.english import DETERMINERS, HEDGES, PAST_VERB, PERSONS, has, starts
from vaultmem.text.plans.pinning import Edit

# How surely a date names one occasion: "next Friday", "this month" (under way), "14 April", "in June" or "on Friday".
Timing = Literal["once", "now", "day", "loose"]

PRONOUNS = f"{PERSONS}|it|there"
MOVING = "going|flying|coming|leaving|moving|driving|travell?ing|heading|visiting|staying|meeting|returning|sailing"
ARRANGED = "due|scheduled|planned|booked|set (?:to|for)|slated|expected|supposed|meant|likely|unlikely|pencill?ed"
_ADVERBS = rf"(?: (?:also|still|just|now|then|all|both|finally|definitely|really|actually|currently|{HEDGES}))*"
_WISHES = "hope|plan|want|intend|aim|expect|need|wish"
_ONE_OFF = "leave|depart|arrive|land|fly|flie|start|begin|end|finish|expire|launch|move|graduate|retire|turn|return"
_TIMETABLED = f"{_ONE_OFF}|open|close|run|take|meet|go|come|ship|visit|sail|play|resume|reopen|get|happen|join|kick"
_AWAITING = r"preparing|saving|waiting|looking|dreading|counting|feeling|worrying|wondering|getting (?:ready|\w+er)"
_UNDECIDED = "planning|hoping|thinking|considering|aiming|intending|expecting|trying|wanting|leaning|looking to|to"
_PLACES = "school|college|university|church|bed|hospital|court|town|camp|class|market|sea|dinner|lunch|brunch|trial"
_WHEREABOUTS = "away|off|out|abroad|back|unavailable|on (?:leave|holiday|vacation|call|duty)|(?:in|at)(?! #)"
_EVENTS = (
    "appointment|meeting|interview|exam|test|deadline|wedding|funeral|party|flight|train|trip|conference|workshop|call|"
    "concert|gig|show|launch|release|demo|review|presentation|talk|surgery|operation|check-?up|hearing|viva|drill|race|"
    "marathon|match|game|dinner|lunch|offsite|retreat|ceremony|graduation|reunion|audit|inspection|session|move|visit|"
    "defen[cs]e|recital|webinar|kick-?off|scan|viewing|reservation|booking|migration|cutover|freeze|last day|first day|"
    "election|vote|haircut|summit|hackathon|tournament|final|premiere|opening|closing|delivery|trial|date|tickets?|"
    "[a-z]*warming|shower|barbecue|picnic|gala|exhibition|course|lease|contract|internship|job|project|sprint|visa|beta"
)
_CALENDAR = "birthday|anniversary|annual|christmas|clocks"
_RECURRING = (
    f"{_CALENDAR}|season|year|(?<!last )(?<!first )day|week|quarter|fiscal|recurring|"
    "regular|usual|standing|rent|tax(?:es)?|payroll|shift|stand-?up|(?:team|staff) meeting|cron|nightly|release train|"
    "hours"
)
_SUBORDINATE = "that|which|who|whose|what|why|how|when|where|because|once|was|were|had|did|would|i|we|he|she|they"
AUXILIARY = (
    r"(?:(?<![\w'-])(?<!to )(?<!the )(?:will|shall|won't|am|is|are|isn't|aren't|might|may|could|must|should|can't|"
    r"cannot|would|has|have|don't|doesn't)|(?<=\w)'(?:ll|m|re|d|ve)|(?:(?<=\b[Hh]e)|(?<=\b[Ss]he)|(?<=\b[Ii]t)|"
    r"(?<=here))'s|(?<=\w)'s(?= [a-z]+ing (?:to|his|her|the|a|an)\b))(?![\w'-])"
)
SIMPLE_PRESENT = rf"(?<![\w'-])(?:{_WISHES}|{_TIMETABLED})(?:e?s)?(?![\w'-])"
_WILL = ("will", "'ll", "shall", "won't")
_HAVE = ("has", "have", "'ve")
_BE = {"am": "was", "'m": "was", "is": "was", "'s": "was", "are": "were", "'re": "were"}
_PAST = _BE | dict.fromkeys(_WILL, "would") | dict.fromkeys(_HAVE, "had")
_PAST |= {"isn't": "wasn't", "aren't": "weren't", "won't": "wouldn't", "don't": "didn't", "doesn't": "didn't"}
_PAST |= {"must": "had to", "can't": "couldn't", "cannot": "could not"}


class _Wording(NamedTuple):
    words: str  # for the finite verb
    length: int = 0  # how much of the text after that verb they replace too
    joined: str = ""  # the form of further verbs that must change with it: base, ing, s or perfect


def inflect(template: re.Match[str]) -> str:
    """Fills one template. Raises LookupError where the lexicon shows that the sentence was misread."""
    from lemminflect import getAllInflections, getAllLemmas, getInflection

    form, word = template[1], template[2].lower()
    if form == "was":
        return "was" if word in getAllLemmas(word).get("NOUN", (word,)) else "were"
    if form == "if_verb" and set(getAllLemmas(word)) != {"VERB"}:
        return word
    if not getAllInflections(word, "VERB"):
        if form == "going_to":
            return f"went to {word}"
        if form == "any_verb" and not word.endswith(("ing", "ly")):  # too new for the lexicon: "onboard the team"
            return word.removesuffix("e") + "ed"
        if not word.endswith(("ing", "s")):
            raise LookupError(word)
        word = getAllLemmas(word)["VERB"][0]
    return str(getInflection(word, form if form.startswith("VB") else "VBD")[0])


def is_generic(subject: str) -> bool:
    """Whether a subject seems to name a whole sort: "A rose", "Visitors". Short words such as "Lars" are names."""
    head = _head(subject)
    if has(rf"new|friend|colleague|and|\w+'s|(?:{_EVENTS})s?", head):
        return False
    if starts("an?", head):
        return not head.endswith(("er", "or", "ian"))  # someone who comes to do a job
    return not starts(f"{DETERMINERS}|these|both|two", head) and bool(re.search(r"(?:\w{4}[^\Wsaiou]|[sxe]e)s$", head))


def _head(subject: str) -> str:
    return re.split(r" (?:of|in|at|for|from|to|with|on) ", subject)[0]


def _was(subject: str) -> str:
    head = _head(subject).split() or ["it"]
    if "and" in head or has("we|you|they|people|children|men|women|both", head[-1]):
        return "were"
    return f"{{was:{head[-1]}}}" if head[-1].isalpha() and head[-1].endswith("s") else "was"


def _is_one_event(subject: str, verb: str, rest: str, timing: Timing) -> bool:
    """Whether a simple present tells of one event ("My lease ends in June") and no habit ("Tulips open in May")."""
    once, event = timing in ("once", "now"), has(f"(?:{_EVENTS})s?", subject)
    if not once and (
        has(_RECURRING, subject) or (timing == "loose" and re.search(r"#,? (?:and |or )?(?:on |in )?#", rest))
    ):
        return False
    if verb in _HAVE or subject.lower() == "there":
        dated_thing = timing != "loose" and starts(r"an?(?: [\w-]+){1,3} on #", rest) and not has(_RECURRING, rest)
        return (dated_thing or has(_EVENTS, rest)) and not starts(rf"been|{PAST_VERB}", rest)
    if verb in _PAST:
        if starts(_WHEREABOUTS, rest) and not has("best|worst|peak|season|bloom", rest):
            return timing != "loose" or event or starts(PERSONS, subject)
        if starts("closed|shut|busy|free", rest):
            return once
        only_date = starts(r"(?:(?:on|in|from|at [\w:.]+(?: ?[ap]m)?(?: on)?) )?#", rest)
        return only_date and (event or (once and starts(DETERMINERS, subject)))
    singular = verb.endswith("s")
    if not subject or not (singular or has(rf"{PRONOUNS}|\w+s", subject.split()[-1]) or " and " in subject):
        return False
    personal = starts(rf"my|our|your|his|her|their|{PRONOUNS}|\w+'s", subject) or starts("his|her|a new|at", rest)
    if timing != "loose":
        if not once and starts("we|they", subject) and not (has(_ONE_OFF, verb) or starts("on", rest)):
            return False  # "We close the books on 30 June"
        return once or ((singular or personal or event) and not re.search("# and (?:on )?#", rest))
    if starts("turns?", verb) and not re.match(r" \d|.{0,12}(?:ty|teen)\b| \w+ (?:in|on) #", rest):
        return False  # "turns 40", but not "turn the compost"
    if re.search(r"\bat (?:\d|noon|midnight)[^#]*#", rest) and not event:
        return False  # "The ferry leaves at noon on Sunday" is a timetable
    one_off = has(f"(?:{_ONE_OFF})(?:e?s)?", verb) or (event and singular)
    return (one_off and (personal or event)) or has("expires|retires|graduates", verb)


def _wording(subject: str, verb: str, rest: str, timing: Timing, hedged: bool) -> _Wording | None:
    """The past of a finite verb, given the words on both sides of it."""
    will_be = "(?: be(?= [a-z]+ing ))?" if verb in _WILL else ""
    group = re.match(rf"({_ADVERBS})( not)?({_ADVERBS})({will_be})( going to(?= [a-z])| gonna)?(?: ([\w-]+))?", rest)
    assert group  # every part is optional
    adverbs, going_to, main = group[1] + group[3], group[5], group[6] or ""
    complement, after = rest[group.end(4) :], rest[group.end() :]
    negation = "n't" if verb.endswith("n't") else group[2] or ""
    be = _was(subject) if verb in _WILL else _PAST.get(verb, "").removesuffix("n't")
    backshifted = _Wording(_PAST.get(verb, f"{{VBD:{verb}}}"))
    is_word = main.isalpha() and main.islower()
    perfect = main == "have" and not starts(f"to|{DETERMINERS}", after)

    def happened(word: str, form: str, joined: str, end: int = group.end()) -> _Wording:
        if word in ("be", "being"):
            return _Wording(be + negation + adverbs, end)
        if negation:
            return _Wording(f"did{negation}{adverbs} {{VB:{word}}}", end)
        return _Wording(f"{adverbs} {{{form}:{word}}}".lstrip(), end, joined)

    if verb in ("might", "may", "could"):
        wording = _Wording(f"{verb}{negation}{adverbs} have {{VBN:{main}}}", group.end(), "perfect")
        return wording if is_word and not perfect and not (verb == "could" and negation) else None
    if verb in ("would", "'d"):
        return (
            _Wording("wanted", group.end())
            if main in ("like", "love") and starts("to", after) and not negation
            else None
        )
    if verb in ("must", "should", "can't", "cannot"):
        is_rule = timing == "loose" and (not starts(PRONOUNS, subject) or starts("you", subject))
        if perfect or is_rule or group[2]:
            return None
        return _Wording(f"{_was(subject)} supposed to") if verb == "should" else backshifted
    if verb in ("don't", "doesn't"):
        return backshifted if has(f"{_WISHES}|have", main) and starts("to", after) else None
    if verb in _HAVE or has(f"(?:{_WISHES})(?:e?s)?", verb):
        got = len(" got") if main == "got" else 0
        is_plan = starts(r"to|on \w+ing|plans|until", rest[got:])
        is_plan = is_plan or (verb in _HAVE and _is_one_event(subject, verb, rest[got:], timing))
        return backshifted._replace(length=got) if is_plan else None
    if verb not in _PAST:
        return backshifted._replace(joined="s") if not hedged and _is_one_event(subject, verb, rest, timing) else None
    if verb in _WILL:
        if not is_word or (timing == "loose" and has(_CALENDAR, subject)):
            return None
        if hedged or perfect or main == "try":
            return _Wording(f"{be}{negation}{adverbs} going to", group.end(3))
        if not group[4]:
            return happened(main, "any_verb" if starts(f"{DETERMINERS}|on|#", after) else "VBD", "base")
        backshifted = _Wording(be + negation + adverbs, group.end(4))
    if starts(f"{_UNDECIDED}|{ARRANGED}", complement):
        if adverbs == " currently":
            backshifted = _Wording(be + negation, group.end(4))
        return None if has(_RECURRING, subject) and timing != "once" else backshifted
    if not going_to and not (is_word and main.endswith("ing")):
        return backshifted if _is_one_event(subject, verb, complement, timing) else None
    if hedged:
        return backshifted
    if going_to and (has(f"{DETERMINERS}|{_PLACES}", main) or (main == "work" and starts("(?:on )?#|$", after))):
        return happened("go", "VBD", "ing", group.end(4) + len(" going"))
    if going_to:
        return happened(main, "any_verb" if starts(DETERMINERS, after) else "going_to", "base")
    if has(MOVING, main):
        return happened(main, "VBD", "ing")
    # In "I am saving for a trip in June" the date is the trip's, and the saving is going on now.
    awaited = rf"(?:^ for|about|from|towards?|ahead of) (?:{DETERMINERS})|for .*(?:{_EVENTS})s?"
    purpose = re.search(rf"(?:{awaited})\b[^#]*#", after)
    if purpose or starts(_AWAITING, complement) or has("still|currently", adverbs):
        return None
    return backshifted if timing == "now" else happened(main, "VBD", "ing")


def _joined_verbs(clause: str, start: int, form: str) -> Iterator[Edit]:
    """Further verbs under the same auxiliary: "will pack and leave", "is flying out and coming back"."""
    for match in re.compile(r"(?:,? and|,? then|,? but|,)(?: then)? ([a-z]+)\b").finditer(clause, start):
        word, between, after = match[1], clause[start : match.start()], clause[match.end() :]
        if not form or (form == "base" and re.search(rf"\bto (?!(?:{DETERMINERS})\b)[a-z][^#]*$", between)):
            return  # in "will go to buy bread and see Jo", "see" may go with "to"
        if has(f"{DETERMINERS}|{PRONOUNS}|and|then|but|on|in|at|for|with|to|from|all|not|again|back|by|so", word):
            continue
        if word.endswith("ing") != (form == "ing") or (word.endswith("s") and form != "s") or between.endswith("ing"):
            continue
        acts = starts(f"{DETERMINERS}|it|them|him|up|out|back|home", after) or has(f"{MOVING}|{SIMPLE_PRESENT}", word)
        if acts or not between or (between.endswith("#") and "#" in after):
            yield *match.span(1), f"{{{'VBN' if form == 'perfect' else 'VBD'}:{word}}}"
        elif form in ("base", "ing"):
            yield *match.span(1), f"{{if_verb:{word}}}"


def _is_subject(words: str) -> bool:
    """Whether these words name someone or something, and hide no verb that governs the plan ("I doubt we")."""
    words = re.sub(rf"(?i)\b(?:{HEDGES}|also|then|so|both|all|really|still|apparently),? ?", "", words).strip()
    inner_start = rf"(?<!and)(?<!,)(?<!\bof)(?<!\bin)(?<!\bat)(?<!\bto)(?<!for)(?<!with) (?:{DETERMINERS}|{PRONOUNS})\b"
    governing = rf"\b(?:{_SUBORDINATE}|please|remember|nobody) (?!and)|\w(?<!the)(?<!\bmy)(?<!our) (?:{PAST_VERB})\b"
    return len(words.split()) <= 8 and not re.search(f"(?i){inner_start}|{governing}", words)


def _date_is_elsewhere(rest: str) -> bool:
    """Whether another verb stands between this one and the date: "the book I lent", "the bug reported on Friday"."""
    between = rest.rpartition("#")[0] + "#"
    no_causative = "(?<!having )(?<!getting )(?<!get )"  # "having the roof fixed in May" is one plan
    participle = rf"{no_causative}\b(?:{DETERMINERS}) [a-z ]*[a-z] (?:{PAST_VERB}|due|ending) (?:on |in |for )?#"
    return has(_SUBORDINATE, between) or bool(re.search(f"{AUXILIARY}|{participle}", between.replace(" have", "", 1)))


def _jotting(clause: str, start: int, timing: Timing) -> list[Edit] | None:
    """The edits to a plan with no subject: "Flying to Oslo on Friday", "Will call Jo tomorrow"."""
    opening = re.match(rf"Will(?= [a-z])|(?=(?i:{MOVING}) (?:to|with|out|back|home|[A-Z]))", clause[start:])
    if not opening:
        return None
    end = start + opening.end() if opening[0] else start - 1
    rest = clause[end:] if opening[0] else " " + clause[start].lower() + clause[start + 1 :]
    wording = _wording("I", "will" if opening[0] else "am", rest, timing, hedged=False)
    if not wording or not wording.length or _date_is_elsewhere(rest):
        return None
    end += wording.length
    return [(start, end, wording.words), *_joined_verbs(clause, end, wording.joined)]


def in_the_past(clause: str, timing: Timing, hedged: bool, earlier: str) -> tuple[list[Edit], str] | None:
    """The edits that put a clause into the past, and its subject. One with no subject takes the `earlier` one."""
    opening = re.match(r"(?i)[^\w#]*(?:(?:(?:on|in|early|late|later|by) )*#+,? (?!is\b))?", clause)
    start = opening.end() if opening else 0
    simple = (
        m
        for m in re.finditer(SIMPLE_PRESENT, clause)
        if not has(rf"(?:{DETERMINERS}|to|\w+'s)(?= $)", clause[: m.start()])
    )
    verb = re.compile(AUXILIARY).search(clause, start)
    if not verb and not hedged and (jotted := _jotting(clause, start, timing)):
        return jotted, "I"
    if not (verb := verb or next(simple, None)):
        return None
    subject, rest = clause[start : verb.start()].strip(), clause[verb.end() :]
    if _date_is_elsewhere(rest):
        return None
    belief = re.match(r"(?:\w+ ){1,2}((think|hope|expect|believe|guess|reckon)s?)(?: that)? (?=\w)", subject)
    if belief and verb[0] in _PAST:  # "I think I will go" becomes "I thought I would go"
        thought = start + belief.start(1), start + belief.end(1), f"{{VBD:{belief[2]}}}"
        is_plan = _wording(subject[belief.end() :], verb[0], rest, timing, hedged=True)
        return ([thought, (*verb.span(), _PAST[verb[0]])], "") if is_plan else None
    subject = subject or earlier
    wording = _wording(subject, verb[0], rest, timing, hedged) if subject and _is_subject(subject) else None
    if not wording:
        return None
    end = verb.end() + wording.length
    return [(verb.start(), end, wording.words), *_joined_verbs(clause, end, wording.joined)], subject
