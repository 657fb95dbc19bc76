"""How a hook prints what the vault knows about a commit."""

from vaultmem.commits.remarks import Remark
from vaultmem.hooks import say
from vaultmem.notes.links import as_read

MOST_LINES = 6
MOST_CHARACTERS = 140


def show(remarks: list[Remark]) -> None:
    """Prints the first remark on each place."""
    by_place: dict[str, Remark] = {}
    for remark in remarks:
        by_place.setdefault(remark.place, remark)
    distinct = list(by_place.values())
    for lead, place, text, label in distinct[:MOST_LINES]:
        quote = " ".join(as_read(text).split()).removeprefix("- ")
        if len(quote) > MOST_CHARACTERS:
            quote = f"{quote[: MOST_CHARACTERS - 1]}…"
        line = f"{lead}: “{quote}” [{place}]"
        if label:
            line += f" ({label})"
        say(line)
    if len(distinct) > MOST_LINES:
        say(f"and {len(distinct) - MOST_LINES} more; see `vaultmem review`.")
