"""A message cut at its punctuation. A statement that is kept is a run of these clauses, so it is never half of one."""

import re
from typing import NamedTuple

from vaultmem.text.messages import own_paragraphs

# After a comma, a colon or a dash that has a space behind it, so "1,500" and "9:30" stay whole; CJK needs no space.
_CLAUSE_END = r"(?:(?<=[,;:])|(?<= [-–—])|(?<=\.\.\.)|(?<=…)) +|(?<=[，；：。！？])(?=\S)|(?<=\w[–—])(?=\w)"


class Clause(NamedTuple):
    text: str  # with the punctuation that ends it
    gap: str  # what stood before it: nothing, a space, or a line break if it opens a paragraph
    opens_sentence: bool


def clauses_of(message: str) -> list[Clause]:
    """Of the user's own prose. `message` is as `typed_text` gives it."""
    clauses = []
    for paragraph in own_paragraphs(message):
        gap = "\n"
        for sentence in paragraph:
            start = 0
            for end in re.finditer(_CLAUSE_END, sentence):
                clauses.append(Clause(sentence[start : end.start()], gap, start == 0))
                start = end.end()
                gap = end[0][:1]
            clauses.append(Clause(sentence[start:], gap, start == 0))
            gap = " "
    return [clause for clause in clauses if clause.text.strip()]


def sentences_of(clauses: list[Clause]) -> list[list[Clause]]:
    sentences: list[list[Clause]] = []
    for clause in clauses:
        if clause.opens_sentence or not sentences:
            sentences.append([])
        sentences[-1].append(clause)
    return sentences


def joined(clauses: list[Clause]) -> str:
    """On one line. A sentence that ended only with its line gets a stop."""
    text = ""
    for clause in clauses:
        if clause.opens_sentence and text[-1:].isalnum():
            text += "."
        text += clause.gap.replace("\n", " ") + clause.text
    return text.strip()
