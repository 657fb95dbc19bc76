"""Does a newer fact replace an older one?

A text becomes words (`tagging`, by the `lexicon`) and then `claims`. `comparing` sets the claims of two texts side by
side, and asks `rivals` whether two values compete, and `changes` what a word such as "sold" or "now" reaches.
"""

from vaultmem.text.contradictions.comparing import MAX_LENGTH, Clash, clash, topics

__all__ = ["MAX_LENGTH", "Clash", "clash", "topics"]
