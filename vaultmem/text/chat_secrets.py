"""What no copy of a chat may hold: its private parts, its secrets, and whatever repeats them later."""

import re
from collections.abc import Sequence

from vaultmem.text.answers import NUMBER, Said, has_gap, secret_answers
from vaultmem.text.asides import PRIVATE, private_tags, private_words, without_private
from vaultmem.text.echoes import Echoes, stems
from vaultmem.text.secrets import REDACTED, find_confidential, redact
from vaultmem.text.secrets.screening import may_be_confidential
from vaultmem.text.words import STOP_WORDS

__all__ = ["Said", "has_gap", "without_confidences"]


def without_confidences(turns: Sequence[Said]) -> list[str]:
    """Each turn's text with stand-ins for what may not be kept. Every line keeps its number."""
    return _without_secrets(_without_private(turns))


def _without_private(turns: Sequence[Said]) -> list[Said]:
    """The turns without their private parts, and without the lines of replies that echo one."""
    if not any(private_tags(turn.text) for turn in turns):
        return list(turns)
    kept: list[Said] = []
    echoes = Echoes()
    known: set[str] = set()
    just_said: set[str] = set()
    for role, whole in _with_tags_carried_over(turns):
        parts = private_words(whole)
        text = without_private(whole)
        if role == "user":
            known |= stems(text)
            just_said = stems(" ".join(parts)) - known
        else:
            text = _without_echoes(text, just_said, echoes)
        for sentence in re.split(r"[.!?]\s|\n", "\n".join(parts)):
            echoes.add(sentence.strip(), known)
        kept.append(Said(role, text))
    return kept


def _without_echoes(reply: str, just_said: set[str], echoes: Echoes) -> str:
    lines = []
    for line in reply.split("\n"):
        is_echo = stems(line) & just_said or echoes.are_in(line)
        lines.append(PRIVATE if is_echo else line)
    return "\n".join(lines)


def _with_tags_carried_over(turns: Sequence[Said]) -> list[Said]:
    """A private part that one message opens and a later one closes takes in the messages between."""
    carried = list(turns)
    opened_at = None
    for at, turn in enumerate(turns):
        opens = private_tags(turn.text)
        if not opens:
            continue
        if opened_at is not None and not opens[0]:
            between = turns[opened_at + 1 : at]
            carried[opened_at + 1 : at] = [Said(role, f"<private>{text}</private>") for role, text in between]
        opened_at = at if opens[-1] else None
    return carried


def _without_secrets(turns: Sequence[Said]) -> list[str]:
    """The texts, redacted. A turn is judged by itself and those before it, so it reads the same as the chat goes on."""
    texts: list[str] = []
    values: set[str] = set()
    for at, (role, text) in enumerate(turns):
        if may_be_confidential(text):
            values.update(text[secret.start : secret.end] for secret in find_confidential(text))
            text = redact(text)
        for answer in secret_answers(Said(role, text), turns[max(at - 2, 0) : at]):
            text = text.replace(answer, REDACTED)
            values.update([answer, *re.findall(NUMBER, answer)])
        texts.append(_without_values(text, values))
    return texts


def _without_values(text: str, values: set[str]) -> str:
    if not values:
        return text
    lowered = text.lower()
    for value in sorted(values, key=lambda each: (-len(each), each)):
        is_telling = len(value) >= 3 and "\n" not in value and value.lower() not in STOP_WORDS
        if is_telling and value.lower() in lowered:
            text = re.sub(rf"(?i)(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", REDACTED, text)
    return text
