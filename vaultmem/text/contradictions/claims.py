"""Reads a short text as claims: who or what, which attribute, which values, and whether denied or changed."""

import re
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from vaultmem.text.contradictions import lexicon as lex
from vaultmem.text.contradictions.tagging import Word, find_verb, stems

ME = (Word("i", "i", ""),)
_NOUN_ENDINGS = ("ts", "ps", "gs", "ds", "ks", "ing", "tion", "ment", "end", "ch")
Words = tuple[Word, ...]


class Slot(NamedTuple):
    """A value and the preposition before it, which is empty for the verb's object."""

    preposition: str
    words: Words


class Claim(NamedTuple):
    """`marks` holds labels of `lexicon.MARKS`, any modal, and: `change` or `ended` (by the verb), `past`, `passive`,
    `ongoing`, `dated`, `a` or `the` (the object's article), `vague` (it has a pronoun) and `instead`."""

    subject: Words
    verb: str
    attribute: str
    slots: tuple[Slot, ...]
    marks: frozenset[str]
    dropped: Words = ()  # what is given up: "from X", "instead of X", "sold X"

    @property
    def values(self) -> frozenset[str]:
        return frozenset([word.stem for slot in self.slots for word in slot.words])

    @property
    def words(self) -> Words:
        return (*self.subject, *(word for slot in self.slots for word in slot.words), *self.dropped)

    @property
    def items(self) -> frozenset[str]:
        """The numbered things that the claim is about: "order 17" in "I keep order 17 in the folder"."""
        found = set()
        for slot in self.slots:
            if len(slot.words) < 2 or not re.fullmatch(r"[a-z-]*\d[\w-]*", slot.words[-1].text):
                continue
            noun, number = slot.words[-2:]
            # Last in its sentence, or as what is chosen, it may be the value: "is in bay 12", "uses node 18".
            is_last = slot is self.slots[-1] and (slot.preposition or self.verb in lex.CHOICE_VERBS | {"be", "move"})
            is_value = is_last or noun.kind or noun.stem in lex.SCALE_NOUNS or self.verb in ("use", "pin")
            tells_of = slot.preposition in ("of", "for", "about") and noun.kind in ("", "name", "span")
            if tells_of or noun.stem in lex.ITEM_NOUNS or not is_value:
                found.add(f"{noun.stem} {number.stem}")
        return frozenset(found)


def read_claims(clauses: list[list[Word]]) -> Iterator[Claim]:
    """Each clause that has a verb, in each way that it can be read. A clause without a subject takes the last one."""
    subject: Words = ()
    for clause in clauses:
        words, marks = _take_marks(clause)
        at = find_verb(words)
        if at is not None and "hedge" not in marks:
            subject = _subject(words[:at], subject, marks)
            claim = _claim(subject, words[at:], marks)
            yield claim
            yield from _other_readings(claim)


def _claim(subject: Words, predicate: list[Word], marks: set[str]) -> Claim:
    verb, rest = _take_verb(predicate, marks)
    if "past" in marks and rest[1:] and {rest[0].text, rest[-1].text} & {"off", "away"}:  # "sold off", "gave it away"
        verb, rest = "quit", [word for word in rest if word.text not in ("off", "away")]
    if marks & {"past", "passive", "ongoing", "will"} and verb in lex.CHANGE_VERBS | lex.END_VERBS:
        marks |= {"now", "change" if verb in lex.CHANGE_VERBS else "ended"}
    if verb in ("hate", "dislik", "avoid"):
        marks ^= {"not"}
    slots, dropped = _take_dropped(subject, verb, _slots(rest, marks), marks)
    is_birthday = verb == "turn" and rest and rest[0].kind == "number"
    attribute = "be" if is_birthday else lex.SYNONYMS.get(verb, verb)
    frame = lex.FRAMES.get(f"{verb} {slots[0].preposition}".strip()) if slots else None
    if frame == "name" and not slots[0].preposition and "passive" not in marks and predicate[1].text != "me":
        frame = None  # "I called Ana", "we renamed the repo to X"
    if frame:
        attribute, slots[0] = frame, Slot("", slots[0].words)
        if "past" in marks and verb not in ("live", "work"):
            marks.add("now")
    if verb in lex.HOLDER_VERBS and slots and slots[0].preposition == "by":
        attribute = "assign"
    if verb == "prefer" and slots[1:] and slots[1].preposition == "to":  # "prefers calls to email"
        dropped = slots.pop(1).words
    undated = tuple(_without_dates(slots, marks))
    return Claim(subject, verb, attribute, undated, frozenset(marks), dropped)


def _other_readings(claim: Claim) -> Iterator[Claim]:
    """The same claim as said of its other party: "Ana leads the team" also tells who the team is led by."""
    subject, verb, slots, marks = claim.subject, claim.verb, claim.slots, claim.marks | {"roughly"}

    def reading(party: Words, attribute: str, value: Words) -> Claim:
        return Claim(party, verb, attribute, (Slot("", value),), marks)

    if len(subject) in (2, 3) and "and" in stems(subject):  # "Sam and Robin separated"
        couple = [(word._replace(kind="person"),) for word in subject if word.text != "and"]
        for one, other in permutations([*couple, ME][:2], 2):
            dropped = _as_name(other) if claim.values & {"separ", "divorc"} else claim.dropped
            yield claim._replace(subject=one, marks=marks, dropped=dropped)
    if not slots or claim.attribute in ("home", "employer", "name"):
        return
    first, last = slots[0], slots[-1]
    owner = tuple(word._replace(kind="owner") for word in subject if subject != ME)
    role = tuple(word for slot in (*slots[1:], first) for word in slot.words if slot.preposition != "from")
    if verb == "be" and subject[-1].stem in lex.FRAMES and all(word.kind == "owner" for word in subject[:-1]):
        yield reading(subject[:-1] or ME, lex.FRAMES[subject[-1].stem], first.words)  # "my address is"
    if first.words[-1].kind == "job" and last.preposition in ("at", "for") and last.words[0].kind == "name":
        yield reading(subject, "employer", last.words)
    if verb == "report" and first.preposition == "to":
        for superior in ("manager", "boss"):
            yield reading((*owner, Word(superior, lex.stem(superior), "")), "be", first.words)
    if last.preposition == "as":  # "we hired Ana as our coach", "Ana took over as coach"
        yield reading(last.words, "be", _as_name(first.words if slots[1:] else subject))
    if first.preposition:
        return
    if claim.attribute == "be" and "the" in marks and role[-1].stem not in lex.MANY_NOUNS:  # "Ana is my coach"
        yield reading(role, "be", _as_name(subject))
    if verb in lex.HOLDER_VERBS and ("the" in marks or first.words[0].kind == "name" or verb == "lead"):
        yield reading(role, "assign", _as_name(subject))
    if verb in ("enabl", "disabl"):
        yield reading(first.words, "be", (Word(verb, verb, "switch"),))._replace(marks=marks | {"now"})
    if "past" in marks and first.words[1:] and first.words[-1].kind in lex.STATE_KINDS | {"colour"}:
        yield reading(owner + first.words[:-1], "be", first.words[-1:])._replace(marks=marks | {"now"})  # "made it red"
    is_used = verb in lex.USE_VERBS and "the" in marks
    if (slots[1:] or claim.dropped) and ("change" in marks or is_used):  # "we raised the limit to 9"
        thing = owner + tuple(word for word in first.words if word.text not in lex.POINTERS)
        marks = marks | {"passive"} if is_used else claim.marks
        yield claim._replace(subject=thing or subject, slots=slots[1:], marks=marks - {"the"})


def _as_name(words: Words) -> Words:
    return tuple(word._replace(kind="name") for word in words)


def _take_marks(words: list[Word]) -> tuple[list[Word], set[str]]:
    """Takes out the words that colour the claim, and "last week" and its like."""
    marks: set[str] = set()
    kept: list[Word] = []
    for word in words:
        if word.kind == "mark":
            marks.add(lex.MARKS.get(word.text, "hedge"))
        elif word.text in ("yesterday", "today"):
            marks.add("dated")
        elif word.text == "ago" or (kept and kept[-1].text in ("last", "this") and word.kind in ("span", "day")):
            del kept[-2 if word.text == "ago" else -1 :]
            marks.add("dated")
        elif word.text not in (",", ":"):
            kept.append(word)
    if "new" in marks:
        marks.add("now")
    return kept, marks


def _subject(words: list[Word], previous: Words, marks: set[str]) -> Words:
    if words and words[0].text in ("on", "in", "since"):  # "On 8 March I moved"
        undated = [word for word in words[1:] if word.kind not in lex.TIME_KINDS or word.text.endswith("days")]
        if len(undated) == 1 and len(words) > 2:
            words = undated
            marks.add("roughly")
    texts = [word.text for word in words]
    if f"{' '.join(texts)} 's".startswith(("the user 's", "user 's")):
        return _subject(words[texts.index("user") + 1 :], (), marks)
    if not words or (previous and len(words) == 1 and texts[0] in lex.POINTERS):
        return previous or ME
    if texts[0] in ("a", "an") or not lex.POINTERS.isdisjoint(texts):
        marks.add("roughly")  # who is meant is not known
    elif len(words) == 1 and words[0].kind in ("", "name") and not _is_noun(words[0]):
        return (words[0]._replace(kind="person"),)  # one word without an article is most often someone's name
    # The head goes last: "the budget for the kitchen" is "the kitchen budget".
    owned = [w._replace(kind="owner") if after == "'s" else w for w, after in zip(words, [*texts[1:], ""], strict=True)]
    cut = next((i for i, text in enumerate(texts) if text in lex.PREPOSITIONS), 0)
    ordered = owned[cut:] + owned[:cut]
    return tuple(word for word in ordered if word.kind != "grammar" or word.text in ("to", "from")) or ME


def _is_noun(word: Word) -> bool:
    return word.stem in lex.LIKELY_SOLE_NOUNS or word.text.endswith(_NOUN_ENDINGS)


def _take_verb(words: list[Word], marks: set[str]) -> tuple[str, list[Word]]:
    """Reads through auxiliaries and "stopped" or "started" to the main verb."""
    word, rest = words[0], words[1:]
    helper = "be" if word.stem == "get" else lex.AUXILIARIES.get(word.text)
    if word.text in ("was", "were", "had", "did", "been") or (word.is_past and "passive" not in marks):
        marks.add("past")
    if rest and rest[0].kind not in ("name", "job"):
        following = rest[0]
        is_gerund = following.text.endswith("ing") and len(following.text) > 4
        is_participle = following.is_past or following.text in ("been", "run")
        if helper in ("will", "can", "must", "do") or (helper == "have" and is_participle):
            marks |= {helper} - {"do", "have"}
            return _take_verb(rest, marks)
        if helper == "be" and following.text in lex.STATES and not (is_gerund and rest[1:]):
            marks |= {"now"} if "past" in marks and following.is_past else set()
            return "be", rest
        if helper == "be" and (is_participle or (is_gerund and (rest[1:] or following.stem in lex.VERBS))):
            marks.add("ongoing" if is_gerund else "passive")
            return _take_verb(rest, marks)
        if is_gerund and word.stem in ("stop", "quit", "finish", "start", "begin"):
            marks.discard("past")
            marks |= {"start"} if word.stem in ("start", "begin") else {"not", "now"}
            return following.stem, rest[1:]
    if word.is_past and word.text in lex.STATES and (not rest or rest[0].text in ("on", "in")):  # "they separated"
        marks.add("now")
        return "be", words
    return lex.AUXILIARIES.get(word.text) or lex.stem(word.text), rest


def _slots(words: list[Word], marks: set[str]) -> list[Slot]:
    groups: list[tuple[str, list[Word]]] = [("", [])]
    for word in words:
        if word.text in lex.PREPOSITIONS and groups[-1] != ("instead", []):
            groups.append((word.text, []))
        elif word.kind == "frequency" and word is words[-1]:
            groups.append(("every", [word]))
        elif word.kind != "grammar":
            groups[-1][1].append(word)
        elif word.text in lex.ARTICLES and not any(group for _, group in groups):
            marks.add("a" if word.text in ("a", "an", "any") else "the")
        if word.text in lex.POINTERS:
            marks.add("vague")
    if groups[-1] in (("on", []), ("off", [])):  # "the alarm is off"
        state = "enabled" if groups[-1][0] == "on" else "disabled"
        groups[0][1].append(Word(state, lex.stem(state), "switch"))
    if groups[-1] == ("instead", []):
        marks |= {"now", "instead"}
    return [Slot(preposition, tuple(group)) for preposition, group in groups if group]


def _take_dropped(subject: Words, verb: str, slots: list[Slot], marks: set[str]) -> tuple[list[Slot], Words]:
    """Separates what is given up from what now holds."""
    if "ended" in marks:
        objects = [slot.words for slot in slots if slot.preposition in ("", "from", "of", "as")]
        if objects and stems(objects[0]) <= lex.ASPECT_NOUNS and slots[1:]:  # "closed my account at Acme"
            objects[0] = slots[1].words + objects[0]
        return [], objects[0] if objects and "passive" not in marks else subject
    old = {"instead", "over", "than"} if verb == "prefer" else {"instead"}
    if "change" in marks:
        old |= {"from", "off", ""} if verb in ("replac", "swap", "trade") else {"from", "off"}
    dropped = tuple(word for slot in slots if slot.preposition in old for word in slot.words)
    return [slot for slot in slots if slot.preposition not in old], dropped


def _without_dates(slots: list[Slot], marks: set[str]) -> Iterator[Slot]:
    """When a change took place is no part of what changed. A bare year may lie before the older fact."""
    for slot in slots:
        is_date = slot.preposition in ("on", "in") and all(word.kind in lex.TIME_KINDS for word in slot.words)
        if slot.preposition == "since" or (is_date and {"past", "now"} <= marks):
            marks.add("dated" if len(stems(slot.words)) > 1 or slot.preposition != "in" else "roughly")
        else:
            yield slot
