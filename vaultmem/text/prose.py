"""Where sentences end, and which words of a text are not the writer's own."""

import re
from collections.abc import Iterator

FENCED = r'(```|~~~|""").*?(?:\1|\Z)'
_COMMENT = r"<!--.*?(?:-->|\Z)"
_QUOTED_OR_INDENTED_LINE = r"^(?: {0,3}>|(?: {4}|\t)(?![ \t]*[-*+] ))[^\n]*"
# An opening sign with no closing one hides the rest of its paragraph.
_INLINE_CODE = r"(``?).*?(?:\2|\n\r?\n|\Z)"  # its group is the second, after that of FENCED
_LINK = r"\[\[[^\n]*?(?:\]\]|$)|\]\([^)\n]*"
_IN_DOUBLE_QUOTES = r"[\"“„«].*?(?:[\"”“»]|\n\r?\n|\Z)"
_IN_SINGLE_QUOTES = r"(?<![\w'’])['‘](?=[^\W\d])[^\n]*?(?:['’](?!\w)|$)"
_TAG_OR_PATH = r"(?<!\S)(?:[#@]\w|(?=\S*\w(?:[/\\_=@]|:/|\.[a-z]{2})))\S*\w"
_VERBATIM = (
    f"(?ms){FENCED}|{_COMMENT}|{_QUOTED_OR_INDENTED_LINE}|{_INLINE_CODE}|{_LINK}"
    f"|{_IN_DOUBLE_QUOTES}|{_IN_SINGLE_QUOTES}|{_TAG_OR_PATH}"
)
_WRAP = r"\r?\n(?=[a-z])"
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
    prose = re.sub(_WRAP, lambda wrap: " " * len(wrap[0]), prose)
    prose = prose.replace("’", "'").replace("\u00a0", " ")
    start = 0
    for gap in re.finditer(rf"{SENTENCE_GAP}|\n", prose + "\n"):
        yield start, prose[start : gap.start()]
        start = gap.end()
