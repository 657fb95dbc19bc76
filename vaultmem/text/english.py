"""The closed classes of English words. A list in one string is parted by "|", so that it can stand in a pattern."""

import re


def table(text: str, separator: str | None = None) -> dict[str, str]:
    """Each member's label, from `label: members; label: members`."""
    labels = {}
    for row in text.split(";"):
        label, members = row.split(":")
        for member in members.split(separator):
            labels[member.strip()] = label.strip()
    return labels


def has(words: str, text: str) -> bool:
    """Whether one of the words stands in `text`, in any case."""
    return re.search(rf"(?i)\b(?:{words})\b", text) is not None


def starts(words: str, text: str) -> bool:
    """Whether `text` opens with one of the words, in any case."""
    return re.match(rf"(?i)\s*(?:{words})(?!\w)", text) is not None


PERSONS = "i|we|you|he|she|they"
DETERMINERS = "the|a|an|my|our|your|his|her|their|its|this|that|some"
PREPOSITIONS = (
    "in|at|on|to|from|for|with|by|as|of|into|onto|under|over|about|after|before|during|since|until|till|per|via|near|"
    "behind|inside|through|without|off|than|between|within|across|against"
)
HEDGES = "probably|possibly|maybe|perhaps|hopefully|likely|tentatively|provisionally|apparently|supposedly|presumably"

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]

PAST_FORMS = table("""go: went gone; run: ran; take: took taken; make: made; buy: bought; sell: sold; leave: left;
    pay: paid; get: got; give: gave given; eat: ate eaten; drink: drank; drive: drove driven; write: wrote written;
    keep: kept; hold: held; lead: led; meet: met; see: saw seen; build: built; send: sent; spend: spent; lose: lost;
    teach: taught; fly: flew; become: became; begin: began; rise: rose risen; fall: fell; grow: grew grown; win: won;
    rewrite: rewrote rewritten; choose: chose chosen; find: found; speak: spoke; wear: wore; sleep: slept; ride: rode;
    swim: swam; come: came; say: said; break: broke; bring: brought; tell: told; know: known; rebuild: rebuilt;
    catch: caught; wake: woke; sing: sang; throw: threw; agree: agreed""")
PAST_VERB = "|".join(["[a-z]{2,}[a-df-z]ed|used|died|was|were|had|did", *PAST_FORMS])
