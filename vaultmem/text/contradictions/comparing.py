"""Tells whether a newer fact seems to replace an older one, from their words alone."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

from vaultmem.text.contradictions import lexicon as lex
from vaultmem.text.contradictions.changes import gives_up, matter, revisits, touches
from vaultmem.text.contradictions.claims import ME, Claim, read_claims
from vaultmem.text.contradictions.rivals import other_value
from vaultmem.text.contradictions.tagging import read_clauses, stems
from vaultmem.text.english import has

MAX_LENGTH = 600
_MAX_KEY = 80
_KNOWN_VERBS = lex.VERBS | {"be"}


class Clash(NamedTuple):
    certain: bool
    reason: str


class _Text(NamedTuple):
    claims: tuple[Claim, ...]
    says_one_thing: bool
    template: str  # of a text that is not English and has one number: its other words
    number: str
    topics: frozenset[str]
    outline: str  # its stems, without those that only colour or deny it
    denies: bool


def topics(text: str) -> frozenset[str]:
    """Keys for an index: any two texts that clash share at least one."""
    return _read(text).topics if len(text) <= MAX_LENGTH else frozenset()


def clash(older: str, newer: str) -> Clash | None:
    """Whether `newer` seems to replace `older`. It is `certain` only where the two cannot both hold."""
    if topics(older).isdisjoint(topics(newer)):
        return None
    old, new = _read(older), _read(newer)
    if old.outline == new.outline and old.denies != new.denies:  # whatever the sentence's grammar is
        surface: Clash | None = Clash(False, "one denies the other")
    else:
        surface = None
    if old.template and old.template == new.template:
        return Clash(False, "same words, another number") if old.number != new.number else None
    # What both texts say neither replaces nor is replaced.
    pairs = product([c for c in old.claims if c not in new.claims], [c for c in new.claims if c not in old.claims])
    found = max(filter(None, (_compare(*pair) for pair in pairs)), default=None)
    return Clash(found.certain and old.says_one_thing and new.says_one_thing, found.reason) if found else surface


@lru_cache(maxsize=16384)
def _read(text: str) -> _Text:
    clauses = read_clauses(text)
    claims = tuple(read_claims(clauses))
    keys = {key for claim in claims for key in _keys(claim)} - {"", "i"}
    template = number = ""
    is_english = has("the|my|our|of|and|with|(?-i:I|We)", text)
    if not (is_english or any(claim.verb in _KNOWN_VERBS or "past" in claim.marks for claim in claims)):
        # A number among the first words names the subject: "Zimmer 12 hat einen Balkon".
        words = [word for clause in clauses for word in clause]
        numbers = [word for word in words[2:] if word.kind == "number"]
        if len(numbers) == 1:
            template, number = " ".join(word.text for word in words if word is not numbers[0]), numbers[0].stem
            keys.add(template)
    spoken = [word for clause in clauses for word in clause]
    outline = " ".join(word.stem for word in spoken if word.kind != "mark" and lex.AUXILIARIES.get(word.text) != "do")
    denies = any(lex.MARKS.get(word.text) == "not" for word in spoken)
    topics = frozenset(key[:_MAX_KEY] for key in keys | {outline} if key)
    return _Text(claims, len(clauses) == 1, template, number, topics, outline, denies)


def _keys(claim: Claim) -> set[str]:
    """A subject is its own key, but so much is said of the speaker that those facts are filed by what they say."""
    if items := claim.items:
        return set(items)
    words = [word for slot in claim.slots for word in slot.words if word.kind not in lex.TIME_KINDS]
    keys = set(stems(claim.dropped))
    if claim.subject == ME:
        keys |= stems(words) | {f"i:{word.kind}" for word in words if word.kind not in ("", "name", "city")}
        if not words or claim.attribute not in lex.MANY_VERBS | {"be"}:
            keys.add("i:use" if claim.verb == "switch" else f"i:{claim.attribute}")
        if keys & {"job", "i"}:  # "I quit my job", "I resigned"
            keys |= {"i:employer", "i:job"}
        return keys if claim.slots and claim.verb in _KNOWN_VERBS else keys | {claim.verb}
    subject = stems(claim.subject)
    keys |= {" ".join(sorted(subject)), f"{' '.join(sorted(subject))}:{claim.attribute}"}
    if not any(word.is_label for word in claim.subject):
        keys |= {claim.subject[-1].stem, " ".join(sorted(subject - lex.WHEN_NOUNS))}
        keys |= {word.stem for word in claim.subject[-2:-1] if claim.subject[-1].stem in lex.ASPECT_NOUNS}
        if claim.attribute in lex.USE_VERBS | {"be", "name", "support", "do"}:
            keys |= stems(word for word in words if word.kind == "name" or word.kind in lex.PRODUCT_KINDS)
    if "now" in claim.marks and not any(word.kind in ("number", "rank") for word in claim.subject):
        keys |= stems(words) | matter(claim) | {f"i:{stem}" for stem in matter(claim) & lex.SOLE_VERBS}
    return keys


def _compare(old: Claim, new: Claim) -> Clash | None:
    if "formerly" in old.marks or any("will" in claim.marks and claim.subject == ME for claim in (old, new)):
        return None
    if old.items and new.items and old.items != new.items:
        return None
    same_subject = _same_subject(old, new)
    is_event = "past" in old.marks and "now" not in old.marks and not ("passive" in old.marks and "change" in new.marks)
    if same_subject and not is_event:
        is_sure = [word.text for word in old.subject] == [word.text for word in new.subject]
        is_sure = is_sure and not (old.marks | new.marks) & {"roughly", "vague"}
        if (certain := _denies(old, new)) is not None:
            return Clash(certain and is_sure, "one denies the other")
        if (certain := other_value(old, new)) is not None:
            return Clash(certain and is_sure, "same subject and attribute, another value")
    if gives_up(old, new, same_subject):
        return Clash(False, "the newer gives up what the older states")
    if is_event or not (revisits(old, new) or touches(old, new)):
        return None
    return Clash(False, "the newer changes what the older speaks of")


def _same_subject(old: Claim, new: Claim) -> bool:
    """After a word of change, "the deadline" may be "the project deadline". "My brother" is never "Noor's brother"."""
    first, second = stems(old.subject), stems(new.subject)
    if not (first < second or second < first):
        return first == second
    is_labelled = any(word.is_label for word in old.subject + new.subject if word.stem in first ^ second)
    is_shortened = "now" in new.marks and old.subject[-1].stem == new.subject[-1].stem and not is_labelled
    return is_shortened or first ^ second <= lex.WHEN_NOUNS


def _denies(old: Claim, new: Claim) -> bool | None:
    """None if neither denies the other, else whether it does so beyond doubt."""
    is_over, changed = "formerly" in new.marks and "not" not in new.marks, "now" in new.marks
    if ("not" in old.marks) == ("not" in new.marks or is_over) or "ended" in old.marks | new.marks:
        return None
    if "past" in new.marks and not (is_over or changed or new.attribute == "have"):
        return None
    if (old.verb, old.slots, old.dropped) == (new.verb, new.slots, new.dropped):
        return old.marks ^ new.marks <= {"not", "now", "a"} and not new.marks & {"past", "dated", "also"}
    # "No coffee" denies "coffee at night", but "no coffee at night" leaves "coffee" standing.
    denied, stated = (old, new) if "not" in old.marks else (new, old)
    if old.attribute == new.attribute:
        found = denied.values <= stated.values or (changed and bool(stated.values) and stated.values <= denied.values)
    else:
        found = changed and (denied.values or {denied.verb}) <= stated.values | {stated.verb}
    return False if found else None
