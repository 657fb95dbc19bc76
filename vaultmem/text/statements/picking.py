"""Pick out of a chat what the user said that will matter later. The rules are for English."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from vaultmem.text.messages import own_paragraphs, typed_text
from vaultmem.text.off_record import off_the_record
from vaultmem.text.statements.remarks import details, hangs, in_full, remarks, without_filler
from vaultmem.text.statements.rules import ON_REQUEST, Rule, is_personal, is_sensitive, is_worth_keeping, rule_for


class Statement(NamedTuple):
    text: str
    kind: str  # "semantic", "episodic", "procedural" or "working"
    durable: bool  # plainly durable, or asked for
    sensitive: bool  # health, money and like matters
    personal: bool  # about the user, not about the project at hand
    why: str
    worth: float  # 0 to 1, for choosing among many
    turn: int  # index of its message


_REMEMBER = (
    r"(?i)(?:please |(?:can|could|will) you (?:please )?|I (?:want|need) you to )?(?:remember|don't forget"
    r"|keep in mind|make a note|note for later)(?:,? please)?(?:(?: this| that| these| the following)?(?:: "
    r"|, (?=(?:I|my|we|our)\b)|(?P<list>:)$)| that (?!time\b)| (?=(?:I|my|we|our)\b)| (?P<task>to) "
    r"|(?: this| that)(?:,? please| for \w+(?: time)?)?\W*$)"
)
_GOING_OFF_THE_RECORD = r"\b(?:go|going|follows|next|from (?:now|here))\b.{0,20}off.the.record"
_MUTE = (
    r"(?i)\b(?:let's|to|please|we'll|a|you will) role-?\s?play|^role-?\s?play|\b(?:stay|remain) in character"
    r"|(?:^|[.,!] |let's |please |you to )pretend\b|\bI(?:'ll| will) (?:play|be) the (?:role|part|character)\b"
    rf"|{_GOING_OFF_THE_RECORD}"
)
_UNMUTE = r"(?i)\bon the record|\bout of character|\b(?:stop|end|enough|done with)(?: the)? (?:role|pretend)"
_SUPPOSING = (
    r"(?i)(?:(?:let's|just) )?(?:say|suppose|imagine|assume|assuming|what if|hypothetically|in (?:my|the|this) "
    r"(?:story|novel|scenario)|write (?:\w+ ){1,4}?(?:story|poem|song|monologue|diary))\b"
)
_MOST_WORDS = 70
_USER = ("user", "human")


def statements(messages: Iterable[Mapping[str, object]]) -> list[Statement]:
    """The user's own lasting statements among `{"role", "content"}` messages, each once and in order."""
    found: dict[str, Statement] = {}
    previous_turn, previous_text = 0, ""
    for turn, text in on_the_record(messages):
        if re.fullmatch(_REMEMBER, without_filler(text)):  # a bare "Remember that" points at the message before
            turn, text = previous_turn, f"{previous_text}\n{text}"
        for statement in _message_statements(text, turn):
            key = statement.text.casefold()
            if key not in found or statement.worth > found[key].worth:
                found[key] = statement
        previous_turn, previous_text = turn, text
    return list(found.values())


def on_the_record(messages: Iterable[Mapping[str, object]]) -> list[tuple[int, str]]:
    """The user's messages. Role-play, and those that the user wants left out, are blank."""
    messages = list(messages)
    left_out = off_the_record(messages)
    kept: list[tuple[int, str]] = []
    muted = False
    for turn, message in enumerate(messages):
        if message.get("role") not in _USER or not (text := typed_text(message.get("content"))):
            continue
        muted = not re.search(_UNMUTE, text) and (muted or bool(re.search(_MUTE, text)))
        kept.append((turn, "" if turn in left_out or muted else text))
    return kept


def _message_statements(text: str, turn: int) -> Iterator[Statement]:
    for sentences in own_paragraphs(text):
        plain, asked = _sort_out(sentences)
        for remark in remarks(plain):
            rule = rule_for(remark) if len(remark.split()) <= _MOST_WORDS else None
            if rule and is_worth_keeping(remark, rule):
                yield _statement(remark, rule, turn)
        for remark, is_task in asked:
            is_advice = is_task and re.search(r"\byourself\b|\byour\b", remark)  # meant for a reader, not for us
            if " " in remark and not (hangs(remark) or is_advice or remark.endswith("…")):
                rule = rule_for(remark) or ON_REQUEST
                kind = "procedural" if is_task else rule.kind.replace("working", "semantic")
                yield _statement(remark, ON_REQUEST._replace(kind=kind, pattern=rule.pattern), turn)


def _sort_out(sentences: list[str]) -> tuple[list[str], list[tuple[str, bool]]]:
    """A paragraph's plain sentences, and what it asks to have remembered (True for "remember to")."""
    plain: list[str] = []
    asked: list[tuple[str, bool]] = []
    for number, sentence in enumerate(map(in_full, sentences), 1):
        request = re.match(_REMEMBER, sentence)
        if re.match(_SUPPOSING, sentence):
            break
        if not request or re.match(r"(?i)remember.*\?", sentence):
            plain.append(sentence)
        elif request["list"]:
            return plain, asked + [(item, False) for item in sentences[number:]]
        else:
            text = sentence[request.end() :]
            while (not text or hangs(text)) and plain and not plain[-1].endswith("?"):
                text = f"{plain.pop().rstrip('.!')}; {text}".rstrip("; ")
            asked.append((text, bool(request["task"])))
    return plain, asked


def _statement(text: str, rule: Rule, turn: int) -> Statement:
    text = re.sub(r"(?i),? (?:by the way|btw)\b,?|(?<=\w) actually(?= )|^please ", "", text).strip(" .,!?")
    text = re.sub(r"^(I|We)('\w+)? also\b", r"\1\2", re.sub(r"\bi(?=['\s])", "I", text))
    text = re.sub(r"^[a-z](?=[a-z']*[ ,])", lambda first: first[0].upper(), text)
    return Statement(
        text=text if text.endswith(('."', '!"', '?"')) else f"{text}.",
        kind=rule.kind,
        durable=rule.durable,
        sensitive=is_sensitive(text),
        personal=is_personal(text, rule),
        why=rule.why,
        worth=round(min(1.0, rule.worth + 0.05 * details(text)), 2),
        turn=turn,
    )
