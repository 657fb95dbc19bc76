"""The reasons for keeping a memory that vaultmem itself writes as its `why`.

Some of them are the only trace of how a memory came about. Rules that need to know ask here.
"""

DEFAULT = "It was asked for"
WRITTEN_BY_HAND = "It was written by hand"
REPLACES_LASTING = "It replaces a lasting memory"
DISPUTES_LASTING = "It disputes a lasting memory"
LASTING_FACT = "A lasting fact"
STANDING_INSTRUCTION = "A standing instruction"
LIFE_EVENT = "An event in the user's life"
OF_A_DATE = "It belongs to a date"
OF_A_TASK = "It belongs to the task at hand"
OVERHEARD = (LASTING_FACT, STANDING_INSTRUCTION, LIFE_EVENT, OF_A_DATE, OF_A_TASK)
ASKED = "Asked to be remembered"
SENSITIVE = "It tells of health, money or a like matter"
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
