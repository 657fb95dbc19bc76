"""Secrets that only the turn before gives away: "What's your PIN?" "4821"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vaultmem.text.asides import PRIVATE
from vaultmem.text.secrets import REDACTED, find_confidential
from vaultmem.text.words import STOP_WORDS


class Said(NamedTuple):
    role: str  # "user" or "assistant"
    text: str


NUMBER = r"\w*\d{3}\w*"
_BARE_VALUE = r"[!-~]{3,}|\w{3,20}|[\d -]{3,}"
_OPENING_VALUE = r"^([!-~]{3,}?)(?:,| and | but | - )"
_CUES = ("pass", "pin", "code", "key", "token", "number", "phrase", "secret", "ssn", "cvv", "cvc", "combination")
_FOREIGN = ("wachtwoord", "contraseña", "senha", "hasło", "lösenord", "kennwort", "пароль", "密码", "パスワード")
_SECRET = (
    r"(?:\b(?:pass(?:word|phrase|code|wort)|mot de passe|pin(?: ?code| number)?|ssn|cv[vc]"
    r"|(?:api|secret|private|access|auth|wi-?fi|recovery|licen[cs]e) (?:key|token)|(?:seed|recovery|secret) phrase"
    r"|(?:door|gate|alarm|safe|lock|access|security|verification|backup|recovery|2fa|wi-?fi) (?:code|combination)"
    rf"|(?:card|account|passport|social security|insurance|id) number)\b|{'|'.join(_FOREIGN)})"
)
# The secret itself is meant, and not a "password manager".
_ITSELF = rf"{_SECRET}(?=\s*(?:$|[^\w\s-])| (?:for|to|of|on|at|so|and|again|please|now|here|is|was|you|do|did|would)\b)"
_SENTENCE_START = r"(?:^|[.!?,] )"
_ASKS_FOR_IT = (
    r"(?im)(?:\bwhat(?:['’]s| is| was)|\b(?:tell|give|send) (?:me|us)|\b(?:I|we)(?:['’]ll| will| just| also)? need"
    r"|\b(?:please|(?:can|could|would) you)(?: please)? (?:share|provide|paste|confirm)"
    rf"|{_SENTENCE_START}(?:share|provide|paste)|\bI (?:have|get)|\bdo you (?:have|know|remember))"
    rf" (?:your|the) (?:[\w'’-]+ ){{0,3}}{_ITSELF}"
    rf"|\b(?:what|which) (?:[\w-]+ ){{0,2}}{_SECRET} (?:do|did|would|will|should) "
    rf"|{_SENTENCE_START}(?!(?:did|do|have|is|are|was|forgot|need|want)\b)[^.!?\n]{{0,30}}{_SECRET}\w*\s*[:?？]\Z"
)
_LEAD_IN = (
    r"(?i)^(?:(?:sure|ok(?:ay)?|yes|yeah|yep|oh|um+|uh|well|fine|right|thanks|sorry|no problem|of course|I think"
    r"|here (?:it is|you go)|(?:please )?remember(?: that| this| it)?)\b[\s,.:!]*)*"
)
_POINTING = r"(?i)^(?:(?:it|that|mine|the new one|my new one)(?:['’]?s| is| was)(?: now| just)?|to|use|try|es|c'est):? "
_NO_ANSWER = (
    r"(?i)(?:no|nope|not|never|why|what|how|done|good|great|cool|nice|perfect|hi|hello|bye|continue|next|help|skip"
    r"|cancel|stop|please|thank|thx|wait|later|none|wrong|correct|works|worked|expired|both|maybe|idk|dunno"
    r"|I(?:['’]d| would)? (?:don['’]?t|do not|won['’]?t|can['’]?t|cannot|forgot|lost|rather))\b"
)
_LONGEST_ANSWER = 400  # characters
_END_OF_QUESTION = 300


def has_gap(text: str) -> bool:
    """Whether something was taken out of `text`, or should be."""
    return REDACTED in text or PRIVATE in text or bool(find_confidential(text))


def secret_answers(turn: Said, before: Sequence[Said]) -> list[str]:
    """The words with which a turn gives the secret that was asked for, or that was just spoken of."""
    endings = [each.text[-_END_OF_QUESTION:].rstrip(" \n*_") for each in before]
    if not _speaks_of_a_secret("\n".join(endings).lower()):
        return []
    is_asked = turn.role == "user" and bool(re.search(_ASKS_FOR_IT, endings[-1]))
    opening = turn.text[:_LONGEST_ANSWER].strip()
    sentences = [re.sub(_LEAD_IN, "", each.strip()) for each in re.split(r"(?<=[.!?])\s+|\n", opening)]
    answers = []
    for number, sentence in enumerate(filter(None, sentences)):
        value = re.sub(_POINTING, "", sentence).strip(" .!\"'`*“”")
        if not _may_answer(value):
            continue
        is_pointed_at = bool(re.match(_POINTING, sentence))
        is_whole_turn = len(sentence) + 20 >= len(opening)
        if is_asked and (number == 0 or is_pointed_at):
            answers += [value, *re.findall(_OPENING_VALUE, value)]
        elif is_asked:
            answers += re.findall(NUMBER, value)
        elif _is_bare_value(value, turn.role) and (is_whole_turn or is_pointed_at):
            answers.append(value)
    return answers


def _speaks_of_a_secret(lowered: str) -> bool:
    has_cue = any(cue in lowered for cue in (*_CUES, *_FOREIGN))
    return has_cue and bool(re.search(_SECRET, lowered))


def _may_answer(value: str) -> bool:
    """False of a question, a refusal, and what is already withheld."""
    if not re.search(r"\w", value) or value.endswith(("?", ":")):
        return False
    return not re.match(_NO_ANSWER, value) and not has_gap(value)


def _is_bare_value(value: str, role: str) -> bool:
    if not re.fullmatch(_BARE_VALUE, value) or value.lower() in STOP_WORDS:
        return False
    return role == "user" or bool(re.search(r"\d", value))
