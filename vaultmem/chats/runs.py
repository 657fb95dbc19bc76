"""Which clauses of a message that the reader has read make up a statement. Each statement is a run of them."""

import re
from typing import TYPE_CHECKING, NamedTuple

from vaultmem.models.reader.inputs import Sort
from vaultmem.text.clauses import Clause, joined, sentences_of

if TYPE_CHECKING:
    from vaultmem.models.reader.reader import ClauseReading

# The chances at which we act on a reading.
KEEP = 0.85
KEEP_DETAIL = 0.04
PERSONAL_DETAIL = 0.9
GOES_ON = 0.3
SURELY_GOES_ON = 0.8
KEEP_THE_REST = 0.1
PASSING = 0.65  # in doubt a memory is long, since a medium one goes silently

_FEWEST_WORDS_AROUND_A_DETAIL = 25
_QUALIFYING = r"(?i)(?:but|except|although|unless|until|aber|außer|pero|mais|maar)\b"
_SOMEBODY = r"(?i)(?:he|she|hes|shes|his|her|er)\b"
_OPENING_POINTER = rf"{_SOMEBODY}|(?:it|its|they|theyre|their)\b"
JOINING_WORD = r"(?i)^(?:(?:and|but|so(?! far)|also|plus|oh|btw|fyi|ok|okay|actually|und|aber|ach)[,:]? )+"
PASSING_SORTS = (Sort.DATED, Sort.TASK)
_MOST_WORDS_LEFT_HANGING = 3


class Message(NamedTuple):
    turn: int
    text: str
    clauses: list[Clause]
    readings: "list[ClauseReading]"  # one for each clause; none without a reader
    takes_back: bool


def kept_runs(message: Message) -> list[list[int]]:
    """The places of each statement's clauses."""
    kept: list[list[int]] = []
    for run in _runs(message):
        if not _is_worth_keeping(message, run):
            continue
        whole = _with_whom_it_means(message, run)
        while whole and kept and kept[-1][-1] >= whole[0]:
            whole = sorted({*kept.pop(), *whole})
        if whole:
            kept.append(whole)
    return kept


def _is_worth_keeping(message: Message, run: list[int]) -> bool:
    best = max((message.readings[at] for at in run), key=lambda reading: reading.keep)
    if best.keep > KEEP:
        return True
    # A detail that the user took the trouble to give with a long question is cheap to keep, since it soon expires.
    is_long_question = "?" in message.text and len(message.text.split()) >= _FEWEST_WORDS_AROUND_A_DETAIL
    is_passing = sum(best.sorts[sort] for sort in PASSING_SORTS) > PASSING
    return is_long_question and is_passing and best.personal > PERSONAL_DETAIL and best.keep > KEEP_DETAIL


def _runs(message: Message) -> list[list[int]]:
    """The places of the clauses that belong together."""
    runs: list[list[int]] = []
    for at, reading in enumerate(message.readings):
        if runs and (_goes_on(message.clauses[at], reading) or _is_left_hanging(message, runs[-1])):
            runs[-1].append(at)
        else:
            runs.append([at])
    return runs


def _goes_on(clause: Clause, reading: "ClauseReading") -> bool:
    if reading.keep * reading.goes_on > GOES_ON:
        return True
    if not clause.opens_sentence and re.match(_QUALIFYING, clause.text) and not clause.text.endswith("?"):
        return True
    # Within a sentence it takes less, since half a sentence may say what the whole does not.
    return not clause.opens_sentence and reading.goes_on > SURELY_GOES_ON and reading.keep > KEEP_THE_REST


def _is_left_hanging(message: Message, run: list[int]) -> bool:
    """As "My wife, Ana," is, where the sentence goes on with something to keep."""
    following = run[-1] + 1
    if message.clauses[following].opens_sentence or message.readings[following].keep <= KEEP:
        return False
    words = joined([message.clauses[at] for at in run]).split()
    return message.readings[run[0]].keep > KEEP and len(words) <= _MOST_WORDS_LEFT_HANGING


def _with_whom_it_means(message: Message, run: list[int]) -> list[int]:
    """A statement that opens with "she" or "it" takes in the sentence before it. Empty if nothing says who "she" is."""
    opening = re.sub(JOINING_WORD, "", message.clauses[run[0]].text)
    if not re.match(_OPENING_POINTER, opening):
        return run
    earlier = sentences_of(message.clauses[: run[0]])
    if earlier and not earlier[-1][-1].text.endswith("?"):
        return list(range(run[0] - len(earlier[-1]), run[-1] + 1))
    if re.match(_SOMEBODY, opening):
        return []
    return run
