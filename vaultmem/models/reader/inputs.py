"""What each adapter is shown, and what its outputs mean. Training and running share this."""

from enum import IntEnum
from typing import NamedTuple

from vaultmem.models.reader.vocabulary import SEPARATOR, START, Vocabulary

MOST_TOKENS = 128
_MOST_OF_A_FACT = (MOST_TOKENS - 3) // 2
_MOST_OF_A_CLAUSE = 60
_MOST_CHARACTERS = 200  # of an earlier message
_OF_FIRST_MESSAGE = 14  # tokens
_OF_LAST_MESSAGE = 18
_OF_REPLY = 16
_OF_OPENING = 20

# The change adapter gives one score for each of these.
HOLDS, REPLACES, REPLACES_PART = range(3)

# The keep adapter gives these columns for each clause, and the last one for the message as a whole.
NOTHING, BEGINS, GOES_ON = range(3)
PLACE = slice(0, 3)
SORT = slice(3, 8)
PERSONAL, SENSITIVE, TAKES_BACK = 8, 9, 10
KEEP_OUTPUTS = 11


class Sort(IntEnum):
    """What a statement is, in the order of the `SORT` columns."""

    FACT = 0
    RULE = 1
    LIFE_EVENT = 2
    DATED = 3
    TASK = 4


class Before(NamedTuple):
    """What came before a message. It tells a translation or a role from a fact."""

    first_message: str = ""  # the user's first, unless that is also their last
    last_message: str = ""
    reply: str = ""

    @classmethod
    def of(cls, said: list[str], reply: str) -> "Before":
        """`said` are the user's earlier messages."""
        first = said[0] if len(said) > 1 else ""
        last = said[-1] if said else ""
        return cls(first[:_MOST_CHARACTERS], last[:_MOST_CHARACTERS], reply[-_MOST_CHARACTERS:])


class Window(NamedTuple):
    """As much of a message as the reader takes at once."""

    ids: list[int]
    clauses: list[slice]  # where each lies among the ids


def pair_inputs(vocabulary: Vocabulary, pairs: list[tuple[str, str]]) -> list[list[int]]:
    """Each pair has the older fact first."""
    texts = list({text for pair in pairs for text in pair})
    ids = dict(zip(texts, vocabulary.encode(texts), strict=True))
    return [
        [START, *ids[older][:_MOST_OF_A_FACT], SEPARATOR, *ids[newer][:_MOST_OF_A_FACT], SEPARATOR]
        for older, newer in pairs
    ]


def message_windows(vocabulary: Vocabulary, before: Before, clauses: list[str]) -> list[Window]:
    """A long message takes several. Each later one is shown how the message opened, in place of what came before."""
    texts = [*before, *clauses]
    first, last, reply, *own = vocabulary.encode(texts)
    context = [*first[:_OF_FIRST_MESSAGE], SEPARATOR, *last[:_OF_LAST_MESSAGE], SEPARATOR, *reply[-_OF_REPLY:]]
    opening = [id for ids in own for id in ids][:_OF_OPENING]
    windows = [Window([START, *context, SEPARATOR], [])]
    for whole in own:
        ids = whole[:_MOST_OF_A_CLAUSE] or [SEPARATOR]
        if len(windows[-1].ids) + len(ids) >= MOST_TOKENS:
            windows.append(Window([START, SEPARATOR, *opening, SEPARATOR, SEPARATOR], []))
        window = windows[-1]
        window.clauses.append(slice(len(window.ids), len(window.ids) + len(ids)))
        window.ids.extend(ids)
    for window in windows:
        window.ids.append(SEPARATOR)
    return windows
