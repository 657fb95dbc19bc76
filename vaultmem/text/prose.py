"""Where sentences end, and which words of a text are not the writer's own."""

import re
from collections.abc import Iterator

FENCED = r'(```|~~~|""").*?(?:\1|\Z)'
# An opening mark with no closing one hides the rest of its paragraph.
_VERBATIM = (
    rf"(?ms){FENCED}|<!--.*?(?:-->|\Z)|^(?: {{0,3}}>|(?: {{4}}|\t)(?![ \t]*[-*+] ))[^\n]*"
    r"|(``?).*?(?:\2|\n\r?\n|\Z)|\[\[[^\n]*?(?:\]\]|$)|\]\([^)\n]*|[\"“„«].*?(?:[\"”“»]|\n\r?\n|\Z)"
    r"|(?<![\w'’])['‘](?=[^\W\d])[^\n]*?(?:['’](?!\w)|$)|(?<!\S)(?:[#@]\w|(?=\S*\w(?:[/\\_=@]|:/|\.[a-z]{2})))\S*\w"
)
TITLES = ("Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Mt", "Jr")
_NO_ABBREVIATION = "".join(rf"(?<!\b{short}\.)" for short in (*TITLES, "vs", r"[ei]\.[ge]"))
# The space after a sentence. An initial, "a.m." and "3 Oct." end one only before what looks like the next.
SENTENCE_GAP = (
    rf"(?:(?<=[.?!])|(?<=[.?!]\")(?= [A-Z])){_NO_ABBREVIATION}(?:(?<!\b[A-Z]\.)|(?= (?:I|My|We)\b))"
    r"(?:(?<!\.[a-z]\.)|(?= [A-Z]))(?:(?<!\b[A-Z][a-z]{2}\.)|(?! \d)) "
)


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence with its offset. Quotations, code and links are blanked with X, and apostrophes made straight."""
    prose = re.sub(_VERBATIM, lambda match: re.sub(r"[^\r\n]", "X", match[0]), text)
    prose = re.sub(r"\r?\n(?=[a-z])", lambda wrap: " " * len(wrap[0]), prose).replace("’", "'").replace("\u00a0", " ")
    start = 0
    for gap in re.finditer(rf"{SENTENCE_GAP}|\n", prose + "\n"):
        yield start, prose[start : gap.start()]
        start = gap.end()
