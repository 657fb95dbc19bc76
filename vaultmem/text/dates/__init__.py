"""Dates as people write them: named in prose (`spotting`), or typed as one value (`moments`).

Weeks start on Monday, and seasons are those of the northern hemisphere.
"""

from vaultmem.text.dates.moments import parse_moment
from vaultmem.text.dates.periods import SEASONS
from vaultmem.text.dates.spotting import Mention, mentions

__all__ = ["SEASONS", "Mention", "mentions", "parse_moment"]
