"""What no copy of a chat may hold: its private parts, its secrets, and whatever repeats them later."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vaultmem.text.asides import PRIVATE, private_tags, private_words, without_private
from vaultmem.text.echoes import Echoes, stems
from vaultmem.text.secrets import REDACTED, find_confidential, redact
from vaultmem.text.secrets.screening import may_be_confidential
from vaultmem.text.words import STOP_WORDS


class Said(NamedTuple):
    role: str  # "user" or "assistant"
    text: str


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


def without_confidences(turns: Sequence[Said]) -> list[str]:
    """Each turn's text with stand-ins for what may not be kept. Every line keeps its number."""
    return _without_secrets(_without_private(turns))


def has_gap(text: str) -> bool:
    """Whether something was taken out of `text`, or should be."""
    return REDACTED in text or PRIVATE in text or bool(find_confidential(text))


def _without_private(turns: Sequence[Said]) -> list[Said]:
    if not any(private_tags(turn.text) for turn in turns):
        return list(turns)
    kept: list[Said] = []
    echoes, known = Echoes(), set[str]()
    just_said: set[str] = set()
    for role, text in _with_tags_carried_over(turns):
        parts, text = private_words(text), without_private(text)
        if role == "user":
            known |= stems(text)
            just_said = stems(" ".join(parts)) - known
        else:
            lines = text.split("\n")
            text = "\n".join(PRIVATE if stems(line) & just_said or echoes.are_in(line) else line for line in lines)
        for sentence in re.split(r"[.!?]\s|\n", "\n".join(parts)):
            echoes.add(sentence.strip(), known)
        kept.append(Said(role, text))
    return kept


def _with_tags_carried_over(turns: Sequence[Said]) -> list[Said]:
    """A private part that one message opens and a later one closes takes in the messages between."""
    carried = list(turns)
    opened_at = None
    for at, turn in enumerate(turns):
        if not (tags := private_tags(turn.text)):
            continue
        if opened_at is not None and not tags[0]:
            between = turns[opened_at + 1 : at]
            carried[opened_at + 1 : at] = [Said(role, f"<private>{text}</private>") for role, text in between]
        opened_at = at if tags[-1] else None
    return carried


def _without_secrets(turns: Sequence[Said]) -> list[str]:
    """A turn is judged by itself and those before it, so that it reads the same however the chat goes on."""
    texts: list[str] = []
    values: set[str] = set()
    for at, (role, text) in enumerate(turns):
        if may_be_confidential(text) and (found := find_confidential(text)):
            values |= {text[secret.start : secret.end] for secret in found}
            text = redact(text)
        for answer in _answers(Said(role, text), turns[max(at - 2, 0) : at]):
            text = text.replace(answer, REDACTED)
            values |= {answer, *re.findall(r"\w*\d{3}\w*", answer)}
        texts.append(_without_values(text, values))
    return texts


def _answers(turn: Said, before: Sequence[Said]) -> list[str]:
    """The words with which a turn gives the secret that was asked for, or that was just spoken of."""
    endings = [each.text[-_END_OF_QUESTION:].rstrip(" \n*_") for each in before]
    lowered = "\n".join(endings).lower()
    if not any(cue in lowered for cue in (*_CUES, *_FOREIGN)) or not re.search(_SECRET, lowered):
        return []
    is_asked = turn.role == "user" and bool(re.search(_ASKS_FOR_IT, endings[-1]))
    opening = turn.text[:_LONGEST_ANSWER].strip()
    sentences = [re.sub(_LEAD_IN, "", each.strip()) for each in re.split(r"(?<=[.!?])\s+|\n", opening)]
    answers = []
    for number, sentence in enumerate(filter(None, sentences)):
        value = re.sub(_POINTING, "", sentence).strip(" .!\"'`*“”")
        if not re.search(r"\w", value) or value.endswith(("?", ":")) or re.match(_NO_ANSWER, value) or has_gap(value):
            continue
        is_bare = bool(re.fullmatch(r"[!-~]{3,}|\w{3,20}|[\d -]{3,}", value)) and value.lower() not in STOP_WORDS
        is_pointed_at = bool(re.match(_POINTING, sentence))
        is_whole_turn = len(sentence) + 20 >= len(opening)
        if is_asked and (number == 0 or is_pointed_at):
            answers += [value, *re.findall(r"^([!-~]{3,}?)(?:,| and | but | - )", value)]
        elif is_asked:
            answers += re.findall(r"\w*\d{3}\w*", value)
        elif is_bare and (turn.role == "user" or re.search(r"\d", value)) and (is_whole_turn or is_pointed_at):
            answers.append(value)
    return answers


def _without_values(text: str, values: set[str]) -> str:
    if not values:
        return text
    lowered = text.lower()
    for value in sorted(values, key=lambda each: (-len(each), each)):
        if len(value) >= 3 and "\n" not in value and value.lower() in lowered and value.lower() not in STOP_WORDS:
            text = re.sub(rf"(?i)(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", REDACTED, text)
    return text
