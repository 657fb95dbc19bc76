"""Dates as people write them: named in prose (`finding`), or typed as one value (`moments`).

Weeks start on Monday, and seasons are those of the northern hemisphere.
"""

from vaultmem.text.dates.finding import Mention, mentions
from vaultmem.text.dates.moments import parse_moment
from vaultmem.text.dates.periods import SEASONS

__all__ = ["SEASONS", "Mention", "mentions", "parse_moment"]
