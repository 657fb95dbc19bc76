"""Our commit messages: a verb, then one line for each step, such as "supersede k3f9q2xm p7d2m4aa by cursor"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

PREFIX = "vaultmem: "
BATCH = "(one batch)"  # ends a commit of several verbs that were asked for together
REVERTS = "reverts"  # the action of the line that names what an undo took back
_MOST_NAMED = 4  # ids in a subject
_LONGEST_AGENT = 60


class Step(NamedTuple):
    action: str
    ids: tuple[str, ...] = ()
    agent: str | None = None

    def __str__(self) -> str:
        words = [self.action, *self.ids]
        if self.agent:
            words += ["by", re.sub(r"[^\w.@/-]+", "-", self.agent)[:_LONGEST_AGENT]]
        return " ".join(words)


def compose(verbs: Sequence[str], steps: Sequence[str]) -> str:
    """The whole message. Its subject has the verbs, and the first id of each step."""
    ids = list(dict.fromkeys(id for line in steps for id in _step(line).ids[:1]))
    named = " ".join(ids[:_MOST_NAMED])
    if len(ids) > _MOST_NAMED:
        named += f" and {len(ids) - _MOST_NAMED} more"
    subject = f"{PREFIX}{', '.join(dict.fromkeys(verbs))} {named}".strip()
    lines = [subject, "", *steps]
    if len(set(verbs)) > 1:
        lines.append(BATCH)
    return "\n".join(lines).strip() + "\n"


def verbs_in(message: str) -> list[str]:
    """Those in the subject of a commit of ours."""
    *first, last = message.partition("\n")[0].removeprefix(PREFIX).split(", ")
    return [*first, last.partition(" ")[0]]


def is_ours(message: str) -> bool:
    return message.startswith(PREFIX)


def steps_in(message: str) -> list[Step] | None:
    """None if the commit is not one of ours."""
    if not is_ours(message):
        return None
    return [_step(line) for line in message.split("\n")[1:] if line.strip() not in ("", BATCH)]


def _step(line: str) -> Step:
    done, _, agent = line.partition(" by ")
    action, *ids = done.split() or [""]
    return Step(action, tuple(ids), agent or None)
