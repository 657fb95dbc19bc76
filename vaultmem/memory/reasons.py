"""The reasons for keeping a memory that vaultmem itself writes as its `why`.

Three of them are the only trace of how a memory came about. Rules that need to know ask here.
"""

DEFAULT = "It was asked for"
WRITTEN_BY_HAND = "It was written by hand"
REPLACES_LASTING = "It replaces a lasting memory"
DISPUTES_LASTING = "It disputes a lasting memory"
KEPT_IN_REVIEW = "Kept in review"
_PROMOTED = "Confirmed on"


def promoted(days: int) -> str:
    return f"{_PROMOTED} {days} different days"


def tells_of_promotion(why: str | None) -> bool:
    """Whether a dream added `promoted` to this reason."""
    return why is not None and _PROMOTED in why


def is_given(why: str | None) -> bool:
    """Whether there is a reason, and more than the one that every long memory gets."""
    return why not in (None, DEFAULT)


def is_request(why: str | None) -> bool:
    """Whether the user asked, in a chat, for this to be remembered."""
    from vaultmem.text.statements import ASKED

    return why == ASKED
