"""How a hook prints what the vault knows about a commit."""

from vaultmem.commits.remarks import Remark
from vaultmem.hooks import say
from vaultmem.notes.links import as_read

MOST_LINES = 6
MOST_CHARACTERS = 140


def show(remarks: list[Remark]) -> None:
    by_place = {remark.place: remark for remark in reversed(remarks)}
    distinct = [remark for remark in remarks if by_place[remark.place] is remark]
    for lead, place, text, label in distinct[:MOST_LINES]:
        quote = " ".join(as_read(text).split()).removeprefix("- ")
        if len(quote) > MOST_CHARACTERS:
            quote = f"{quote[: MOST_CHARACTERS - 1]}…"
        say(f"{lead}: “{quote}” [{place}]" + (f" ({label})" if label else ""))
    if len(distinct) > MOST_LINES:
        say(f"and {len(distinct) - MOST_LINES} more; see `vaultmem review`.")
