"""How a hook prints what the vault knows about a commit."""

from vaultmem.hooks import say
from vaultmem.language.secrets import redact
from vaultmem.memory.commits.staged import Remark
from vaultmem.notes.links import as_read

MOST_LINES = 6


def show(remarks: list[Remark]) -> None:
    by_place = {remark.place: remark for remark in reversed(remarks)}
    distinct = [remark for remark in remarks if by_place[remark.place] is remark]
    for lead, place, text in distinct[:MOST_LINES]:
        quote = " ".join(as_read(redact(text)).split()).removeprefix("- ")
        say(redact(f"{lead}: “{quote if len(quote) <= 140 else quote[:139] + '…'}” [{place}]"))
    if len(distinct) > MOST_LINES:
        say(f"and {len(distinct) - MOST_LINES} more; see `vaultmem review`.")
