"""A chat in which several people speak as the user. Nothing tells which of them owns the memory."""

from vaultmem.chats.transcripts import as_kept
from vaultmem.errors import printable, warn
from vaultmem.notes.chats import Chat, Turn
from vaultmem.text.off_record import off_the_record
from vaultmem.text.secrets import redact

_SEVERAL = (
    "No facts were captured: the user's messages carry more than one `name`, so they may be other people's. "
    "Capture each person's messages apart, in that person's scope."
)

Named = tuple[str, Turn]


def speaker_name(given: object) -> str:
    """A message's `name` on one line; empty if it has none."""
    if given is None:
        return ""
    return " ".join(printable(str(given)).split())


def with_speakers_quoted(named: list[Named]) -> list[Turn]:
    """The turns, as quotations if several people spoke: those give no facts, but a transcript keeps them.

    What is off the record stays as typed, so that a memory which an earlier capture took from it is found.
    """
    turns = [turn for _, turn in named]
    speakers = {name.casefold() for name, turn in named if name and turn.role == "user"}
    if len(speakers) < 2:
        return turns
    warn(_SEVERAL)
    # Secrets go first, since a bare answer to "What is your PIN?" is harder to tell in a quotation.
    turns = as_kept(Chat("captured", "", "", None, turns)).turns
    named = [(name, turn) for (name, _), turn in zip(named, turns, strict=True)]
    named = _with_requests_repeated(named, speakers)
    left_out = _off_the_record([turn for _, turn in named])
    kept = []
    for at, (name, turn) in enumerate(named):
        if turn.role == "user" and at not in left_out:
            turn = turn._replace(text=_quoted(name, turn.text))
        kept.append(turn)
    return kept


def _with_requests_repeated(named: list[Named], speakers: set[str]) -> list[Named]:
    """Repeats a "forget that" right after its speaker's message before, where somebody else spoke in between."""
    left_out = _off_the_record([turn for _, turn in named])
    repeat_after: dict[int, Named] = {}
    for speaker in speakers:
        own = [at for at, (name, turn) in enumerate(named) if turn.role == "user" and name.casefold() == speaker]
        for number in _off_the_record([named[at][1] for at in own]):
            if own[number] not in left_out and number + 1 < len(own):
                repeat_after[own[number]] = named[own[number + 1]]
    repeated = []
    for at, each in enumerate(named):
        repeated.append(each)
        if at in repeat_after:
            repeated.append(repeat_after[at])
    return repeated


def _off_the_record(turns: list[Turn]) -> set[int]:
    return off_the_record({"role": turn.role, "content": turn.text} for turn in turns)


def _quoted(name: str, text: str) -> str:
    lines = text.splitlines()
    if name:
        lines.insert(0, f"({redact(name)})")
    return "\n".join(f"> {line}" for line in lines)
