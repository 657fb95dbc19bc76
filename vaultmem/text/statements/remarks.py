"""Cut a person's sentences into remarks: runs of clauses that can be read without the rest of the chat."""

import re
from collections.abc import Iterator

from vaultmem.text.english import NUMBERS, PAST_VERB

TIME = (
    r"(?i:\b(?:yesterday|today|tonight|tomorrow|ago|daily|weekly|monthly|(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
    r"|(?:last|next|this|every|each|past|per|a few|several|couple of) (?:few )?(?:morning|afternoon|evening|night|day"
    r"|week|weekend|month|year|spring|summer|autumn|fall|winter|semester|quarter|sprint)s?"
    r"|(?:an?|half an?) (?:hour|week|month|year|decade)|(?:over|on) (?:the )?weekends?"
    r"|january|february|april|june|july|august|september|october|november|december)\b)|\b(?:March|May)\b"
)
_NUMBER = (
    rf"(?i)\d|\b(?:{'|'.join(NUMBERS[1:])}|fifteen|twenty|thirty|forty|fifty"
    r"|hundred|thousand|dozen|twice|second|third|fourth|fifth)\b"
)
_NAME = r"(?<=[\w,] )(?!I\b)[\"'`]?(?:[A-Z]|[a-z]+[A-Z])|`"

_FILLER = (
    r"(?i)^(?:(?:by the way|btw|fyi|also|oh|and|but|so(?! far)|anyways?|actually|plus|ok(?:ay)?|yeah|honestly"
    r"|additionally|note that|just so you know|for (?:context|the record|what it's worth)|however|in fact"
    r"|one more thing"
    r"|as I (?:mentioned|said)(?: earlier| before)?|I(?:'\w+)?(?: \w+){1,3} (?:mention|add|say|saying) that)[,:!]? "
    r"|I(?:'ve|'m)? (?:just |also |recently )?(?:reali[sz]ed|remember(?:ed)?|noticed|glad|should mention)(?: that)? "
    r"(?=(?:I|we|my|our)\b)"
    r"|(?:well|yes|no|nope|now|like|hi|hey|hello|thanks|great|sure|right|hmm+|wow|ugh|sorry|still|for example|besides"
    r"|for instance|personally|(?:un)?fortunately|luckily|speaking of[^,]{0,50}|on an?[\w ]{0,12} note)[,:!] )+"
)
_SUBJECT = r"(?:I|we|my|our|it|they|he|she|that's|this is)\b"
_ASKING = (
    r"(?:(?:can|could|would|will|do|did|have|are) you|(?:should|can|could|do|would) (?:I|we)|is (?:it|there)"
    r"|are there|any (?:tips|ideas|advice|suggestions|recommendations)|what(?:'s| is| are| do| [cs]h?ould| can"
    r"| would| kind)"
    r"|(?:how|where|which \w+) (?:do|can|could|should|would))\b"
)
# A fronted phrase such as "Last week" or "When I was ten" belongs to the clause after it.
_FRONTED = (
    r"(?:last|next|this (?!is)|yesterday|today|tonight|tomorrow|recently|lately|currently|usually|every|on|in|at|for|as"
    r"|after|before|during|when(?:ever)?|while|since|with|about|from|going forward|so far|right now|back|if|unless"
    r"|[^,]{1,30} ago(?=,|$))\b"
)
_JOINT = (
    rf"(?i)((?:,? (?:and|but|so)|,? (?:especially )?(?:because|since|considering|given)(?: that)?|, as|, although|,)"
    rf" (?={_SUBJECT})|, (?:(?:and|but|so) )?(?={_ASKING}|by the way)|,? (?:and|but|so) (?=(?:was |am )?wonder|please)"
    rf"|, (?:and|but|so) (?={_FRONTED})| [-–—]+ |—|; "
    r"|, (?=(?:which|where|especially|maybe|including|so|but|please)\b))"
)
_COMPANION = r"(?:^|, )(?:[Mm]y(?: [\w-]+){1,2}(?: [A-Z]\w+)?|[A-Z]\w+)$"  # "my sister and I" is one subject
_APPOSITION = r"[A-Z]\w+(?: [A-Z]\w+)?, (?:my|our)(?: [\w-]+){1,2}, (?!(?:I|we|my|our|and|but|so)\b)[^,]*$"
_NEW_SENTENCE = ". "
_NO_SUBJECT = rf"(?i)(?:just|finally|recently) (?:{PAST_VERB}) |been \w+ing "
_TOPIC = r"(?i)^(?:speaking of|as for) ((?:my|our)(?: [\w-]+){1,3}), (?:it|he|she)(?:'s(?! been| got)| is) "
_POINTER = (
    r"(?i)\b(?:it(?! t(?:akes|ook) (?:me|us) .{1,40} to )|its|they|them|their"
    r"|he|she|him|her|his|(?:these|those)(?! days)"
    r"|the (?:same|latter|former|above|(?:first|second|third|last|other) (?:one|option))"
    r"|(?:this|that|there(?!'| is| are| w)|both|one)(?=$|[,'.!]| (?:one|is|was|will|would|in|on|at|for|to|with|from|as"
    r"|out|up|too|before|last|next|every|yesterday|today|tomorrow|now|instead|approach|way|idea|option)\b))\b"
)
_DETERMINER = r"(?i)\b(?:an?|the|my|our|some) "
_RELATIVE = (
    r"\b(?P<thing>(?:my|our|the(?! one| time| way)) (?:(?!my |the |for |to |of |with |in |on |and )[\w'-]+ ){0,4}?"
    r"[\w'-]+),? (?:which |that )?"
    r"(?P<did>(?:I|we) (?:just |recently )?(?:got|bought|purchased|ordered|received|adopted|made|built|started|met))"
    r" (?P<rest>(?:from|for|at|in|on|last|yesterday|about|\w+ \w+ ago)\b(?:[^,.?!]|[,.]\d)*)"
)


def remarks(sentences: list[str]) -> Iterator[str]:
    """Each clause that stands alone, with the clauses after it that lean on it and add something."""
    remark, pending = "", ""
    for joint, clause in _clauses(sentences):
        if not clause or not _leans(joint, clause):
            yield remark
            remark, pending = "" if hangs(clause) else clause, ""
        elif remark:
            lowered = re.sub(r"^[A-Z](?=[a-z])", lambda first: first[0].lower(), clause)
            pending += f"; {lowered}" if joint == _NEW_SENTENCE else joint + clause
            if _adds_something(joint, clause):
                remark, pending = remark + pending, ""
    yield remark
    # A question may tell a fact in passing: "Can I repot my fern, which I got in May?"
    for sentence in sentences:
        if re.search(r"\?$|wonder", sentence) and not re.match(r"(?i)if\b", sentence):
            yield from (match.expand(r"\g<did> \g<thing> \g<rest>") for match in re.finditer(_RELATIVE, sentence))


def details(text: str) -> int:
    """How many of a time, a number and a name `text` holds."""
    timeless = re.sub(TIME, "", text)
    return (timeless != text) + bool(re.search(_NUMBER, text)) + bool(re.search(_NAME, timeless))


def hangs(text: str) -> bool:
    """Whether `text` has an "it" or a "that" before anything that it could stand for."""
    pointer = re.search(_POINTER, text)
    if pointer is None:
        return False
    before = re.sub(TIME, "", text[: pointer.start()])
    if pointer[0] == "one":  # in "a new one" the article belongs to the pointer
        before = re.sub(rf"{_DETERMINER}(?:\w+ )?$", "", before)
    if re.search(rf"{_DETERMINER}(?!lot|bit|while|few)\w", before) or re.search(_NAME, before):
        return False
    return len(re.findall(r"\b(?!\w+(?:ly|ing|ed)\b|been|have|just|also|much|some|with|about)\w{4,}", before)) < 3


def without_filler(text: str) -> str:
    """`text` without an opening "By the way," or the like."""
    return re.sub(_FILLER, "", text)


def in_full(sentence: str) -> str:
    """`sentence` without filler and with its subject: "Just got back" becomes "I just got back"."""
    sentence = without_filler(re.sub(_TOPIC, r"\1 is ", sentence))
    if not re.match(_NO_SUBJECT, sentence):
        return sentence
    subject = "I've" if sentence[0] in "Bb" else "I"
    return f"{subject} {sentence[0].lower()}{sentence[1:]}"


def _leans(joint: str, clause: str) -> bool:
    if joint == _NEW_SENTENCE:
        goes_on = re.match(r"The (?:\S+ ){1,4}(?:was|were|cost|took|came) ", clause)
        return bool(goes_on or (hangs(clause) and re.match(_SUBJECT, clause, re.IGNORECASE)))
    return hangs(clause) or not re.match(r"(?i)(?:[^,]{1,60}, )?(?:I|we|my|our)\b|always|never", clause)


def _adds_something(joint: str, clause: str) -> bool:
    if re.search(r"(?i)\byour?\b|not sure|wonder|speaking of|would be", clause):
        return False
    if details(clause):
        return True
    # A contrast may undo the remark ("I booked Rome, but it fell through"); a comment ("it was great") adds nothing.
    is_comment = re.match(r"(?i)(?:it|that|which|they)(?:'s|'re|'ve| is| was| are| were| has)|so |maybe ", clause)
    return "but " in joint + clause[:4] or not (is_comment or joint == _NEW_SENTENCE or "so" in joint)


def _clauses(sentences: list[str]) -> Iterator[tuple[str, str]]:
    """Each clause with the words that join it to the one before. A question gives an empty clause."""
    for sentence in sentences:
        parts = _split(sentence)
        in_question = False
        for number, (joint, clause) in enumerate(parts, 1):
            if recalled := re.match(r"(?i)(?:do you )?remember (?:when|that|how) (?=I\b)", clause):
                clause, in_question = clause[recalled.end() :], False
            elif re.match(rf"(?i){_ASKING}|please (?!always|never|call|don't|do not)|(?:was |am )?wonder", clause):
                in_question = True
            elif re.search("because|since|considering|given", joint):  # the premise of a question is a statement
                in_question = False
            elif number == len(parts) and sentence.rstrip("!").endswith("?"):
                in_question = True
            yield joint, "" if in_question else clause


def _split(sentence: str) -> list[tuple[str, str]]:
    first, *rest = re.split(_JOINT, without_filler(sentence).rstrip(".!?: "))
    parts = [(_NEW_SENTENCE, first)]
    for joint, clause in zip(rest[::2], rest[1::2], strict=True):
        last_joint, last = parts[-1]
        is_companion = joint == " and " and re.match(r"I\b", clause) and re.search(_COMPANION, last)
        if is_companion or re.match(_APPOSITION, last + joint + clause[:40]):
            parts[-1] = (last_joint, last + joint + clause)
            continue
        if premise := re.match(r"(?i)(?:since|as) (?=I\b|we\b|my )", last):
            parts[-1] = (last_joint, last[premise.end() :])
        elif joint == ", " and ", " not in last and re.match(_FRONTED, last, re.IGNORECASE):
            parts[-1] = (last_joint, f"{last}, {clause}")
            continue
        parts.append((joint, without_filler(clause)))
    return parts
