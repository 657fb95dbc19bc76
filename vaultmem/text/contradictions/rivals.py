"""Weighs two values of one subject: are they rivals, and does one surely exclude the other?"""

from itertools import product

from vaultmem.text.contradictions import lexicon as lex
from vaultmem.text.contradictions.claims import ME, Claim, Slot
from vaultmem.text.contradictions.tagging import Word, stems

NAMES = lex.PRODUCT_KINDS | {"name", "city", "region"}
_MEASURES = frozenset({"date", "amount", "frequency"})
_PLACES = frozenset({"in", "on", "at", "under", "behind", "inside", "with"})
_FRAMED = frozenset(lex.FRAMES.values())
_PLAIN_MARKS = frozenset({"now", "new", "past", "dated", "change", "passive", "the", "emphasis"})


def other_value(old: Claim, new: Claim) -> bool | None:
    """None if no value of `new` is a rival to one of `old`, else whether it surely excludes it."""
    marks, changed = old.marks | new.marks, "now" in new.marks
    if marks & {"not", "ended", "also", "formerly"} or ("past" in new.marks and not changed):
        return None
    gone, come = _unmatched(old.slots, new.slots), _unmatched(new.slots, old.slots)
    is_plain = len(gone) == len(come) == 1 and marks <= _PLAIN_MARKS and "dated" not in old.marks
    if old.attribute == new.attribute and old.attribute in _FRAMED:
        gone, come = ([slot for slot in slots if not slot.preposition] for slots in (gone, come))
    elif len(come) > 1 and _is_other_case(old, new, gone, come):
        return None
    for was, now in product(gone, come):
        pair = _Pair(old, new, was, now)
        if pair.rivals_after_change() if changed else pair.rivals():
            return is_plain and pair.excludes()
    return None


def _unmatched(slots: tuple[Slot, ...], others: tuple[Slot, ...]) -> list[Slot]:
    """The slots that the others neither repeat nor refine."""
    known = [stems(other.words) for other in others]
    return [s for s in slots if (own := stems(s.words)) and not any(own <= other or other <= own for other in known)]


def _is_other_case(old: Claim, new: Claim, gone: list[Slot], come: list[Slot]) -> bool:
    """Two differences tell of another case ("at 9 on weekdays", "at 11 on Sundays"), unless they make one date."""
    is_parallel = old.verb == new.verb and [s.preposition for s in gone] == [s.preposition for s in come]
    if "now" in new.marks:
        return is_parallel and old.verb not in lex.SOLE_VERBS
    is_date = all(word.kind in lex.TIME_KINDS and not word.text.endswith("s") for slot in come for word in slot.words)
    return not (old.verb == "be" and is_parallel and is_date)


def _sort(slot: Slot, differing: list[Word]) -> str:
    """What sets a value apart from another: a measure, a kind of the lexicon, "name", or "" for other words."""
    kinds = [word.kind for word in differing]
    if lex.TIME_KINDS.issuperset(kinds):
        if any(word.kind in ("day", "month") or _form(word) == "--" for word in slot.words):
            return "date"
        return "frequency" if "frequency" in kinds or slot.preposition == "every" else "amount"
    if "number" in kinds and NAMES.isdisjoint(kinds) and lex.STATE_KINDS.isdisjoint(kinds):
        return "quantity"  # of another thing, or in another unit
    listed = [kind for kind in kinds if kind not in lex.TIME_KINDS | {"", "name", "city"}]
    if listed and (listed[-1] != "colour" or kinds[-1] == "colour"):  # "the blue pot" is no colour
        return listed[-1]
    return "" if NAMES.isdisjoint(kinds) else "name"


def _form(word: Word) -> str:
    return "".join(character for character in word.stem if not character.isdigit())


class _Pair:
    """A value that the older claim has and one that the newer has in its place."""

    def __init__(self, old: Claim, new: Claim, was: Slot, now: Slot) -> None:
        self.old, self.new, self.was, self.now = old, new, was, now
        self.gone = [word for word in was.words if word.stem not in stems(now.words)]
        self.come = [word for word in now.words if word.stem not in stems(was.words)]
        self.sort, self.new_sort = _sort(was, self.gone), _sort(now, self.come)
        self.sorts = {self.sort, self.new_sort}
        self.alike = len(self.sorts) == 1 or ("name" in self.sorts and self.sorts <= NAMES - {"region"})
        self.listed = len(self.sorts) == 1 and self.sort not in _MEASURES | {"", "name", "quantity"}
        self.nouns = self.sorts <= NAMES | {""} and not any(slot.words[-1].is_quality for slot in (was, now))
        self.same_head = was.words[-1].stem == now.words[-1].stem
        self.head = old.subject[-1]
        self.of_person = old.subject == ME or self.head.kind == "person" or self.head.stem in lex.MANY_NOUNS

    def rivals(self) -> bool:
        """Whether both answer one question that has one answer, where no word tells of a change."""
        old, attribute, preposition = self.old, self.old.attribute, self.was.preposition
        if attribute != self.new.attribute:
            return self.sorts == {"job"} and {attribute, self.new.attribute} == {"be", "job"}
        if self.listed and self.sort in lex.STATE_KINDS:
            sizes = {sum(word.kind != "number" for word in words) for words in (self.gone, self.come)}
            return len(sizes) == 1 or attribute in ("be", "prefer")
        if self.sorts == {"progress", "repair"}:  # "is open", "is fixed"
            return attribute == "be"
        prepositions = {preposition, self.now.preposition}
        if len(prepositions) > 1 and attribute != "assign" and not prepositions <= _PLACES:
            return False
        if attribute in lex.SOLE_VERBS or attribute in _FRAMED:
            is_vague = attribute == "home" and self.of_person and ("" in self.sorts or not self.alike)
            return (self.alike or self.nouns) and not is_vague  # "in Porto", "in Portugal", "in a flat"
        if self.alike and self.sort in _MEASURES:
            return self._measures_compete()
        if attribute == "be":
            return self._complements_compete()
        if attribute in lex.MANY_VERBS:
            return attribute == "have" and self.listed and self.sort in ("phone", "colour")
        if "passive" in old.marks and preposition not in ("", "about", "of"):
            return self.alike or self.nouns
        if attribute in lex.USE_VERBS and not preposition:  # "Redis for caching", "Memcached for caching"
            return self.alike and (self.listed or self.same_head or len(old.slots) > 1)
        if attribute in lex.HABIT_VERBS and self.of_person:
            is_way = self.listed and self.sort in ("transport", "drink") and len(old.slots) > 1
            return is_way or (self.same_head and attribute == "work" and preposition == "in")
        is_means = preposition in ("in", "on", "at", "by", "via") or (attribute, preposition) == ("go", "to")
        is_last = old.slots[-1] == self.was and attribute not in ("use", "prefer")
        return is_means and is_last and self.alike and (self.sort != "" or self.same_head)

    def _measures_compete(self) -> bool:
        """ "Two cats" is a count, but "supports Python 3.11" a name, and "a meeting on 3 May" one of many."""
        if self.sort == "amount" and not self.was.preposition and self.was.words[0].kind == "number":
            return True
        is_many = self.old.attribute in lex.MANY_VERBS and "passive" not in self.old.marks and self.sort != "frequency"
        return not is_many and ("a" not in self.new.marks or self.was.preposition in ("", "of"))

    def _complements_compete(self) -> bool:
        """What follows "is": qualities add up, but a thing is one thing and in one place."""
        old, new, subject = self.old, self.new, stems(self.old.subject)
        is_sole = not lex.LIKELY_SOLE_NOUNS.isdisjoint(subject)
        if self.was.preposition:
            is_place = self.was.preposition in _PLACES and not self.of_person and "avail" not in old.values
            return self.alike and (is_place or is_sole or (self.same_head and "a" not in new.marks))
        if self.nouns and not self.of_person and "a" not in old.marks | new.marks and len(old.slots) == len(new.slots):
            return True
        if not self.alike:
            return is_sole and self.same_head and not self.sorts & (_MEASURES | {"quantity"})
        is_specific = self.sort not in ("", "tongue", "quantity") and not subject <= lex.MANY_NOUNS
        return is_specific or self.same_head or (is_sole and ("a" in old.marks) == ("a" in new.marks))

    def rivals_after_change(self) -> bool:
        """Whether the value that a word of change brings may take the place of the older value."""
        old, new, attribute = self.old, self.new, self.old.attribute
        shares, is_change = bool(old.values & new.values), "change" in new.marks
        if attribute in lex.MANY_VERBS:
            is_kindred = (self.listed and self.sort not in ("tongue", "code")) or (shares and self.alike)
            return is_kindred or self.same_head or "instead" in new.marks
        if attribute == new.attribute == "home" and self.of_person:
            return self.new_sort in ("name", "region", "amount") or self.now.words[-1].stem in lex.DWELLINGS
        if self.sorts & (_MEASURES | {"quantity"}):
            if not (self.alike or self.sorts <= {"amount", "quantity", "frequency"}):
                return False
            is_general = is_change or "be" in (attribute, new.attribute)
            return attribute == new.attribute or shares or (is_general and (attribute == "be" or not self.of_person))
        if attribute == new.attribute:
            if new.verb in ("join", "switch") or (attribute == "be" and self.of_person):
                return (self.alike and self.sort != "") or shares or (attribute == "be" and bool(self.was.preposition))
            is_same_place = self.was.preposition == self.now.preposition and not self.sorts & lex.TIME_KINDS
            return self.alike or is_same_place or attribute in ("be", "assign")
        if "job" in self.sorts and {attribute, new.attribute} <= {"be", "job", "employer"}:
            return "employer" not in (attribute, new.attribute) or "unemploy" in old.values | new.values
        if self.of_person and not self.listed:
            is_choice = attribute in lex.USE_VERBS | lex.SOLE_VERBS | lex.HABIT_VERBS and self.come[-1].kind != "city"
            return is_change and not new.dropped and (shares or (is_choice and self.alike and self.sort != ""))
        is_general = is_change or {attribute, new.attribute} <= lex.USE_VERBS | {"be"}
        return self.listed or (is_general and (self.alike or not new.dropped))

    def excludes(self) -> bool:
        """Whether the newer of two rivals surely rules the older out."""
        old, new, was, now, words = self.old, self.new, self.was, self.now, self.gone + self.come
        kinds, changed = {word.kind for word in words}, "now" in new.marks
        is_whole = len(was.words) == len(self.gone) == len(self.come) == len(now.words)
        if (self.head.stem in lex.MANY_NOUNS and not changed) or stems(was.words + now.words) & {"and", "or"}:
            return False
        if old.attribute == new.attribute == "home":
            # An unlisted name may be a part of the city, or after "moved to" a firm or a product.
            is_place = kinds == {"city"} or (changed and (new.verb == "live" or self.come[0].kind == "city"))
            return is_place and is_whole and len(words) == 2 and kinds <= {"city", "name"}
        if old.attribute == new.attribute == "employer":
            return is_whole and changed and new.verb == "work" and kinds == {"name"}
        is_moved = "change" in new.marks and (now.preposition == "to" or new.attribute == "home")
        if old.verb != "be" or not (is_moved or (new.verb == "be" and was.preposition == now.preposition)):
            return False
        is_plural = self.head.text.endswith("s") and not self.head.text.endswith("ss")
        is_sole = (self.head.stem in lex.SOLE_NOUNS or "favorit" in stems(old.subject)) and not is_plural
        if self.sorts in ({"amount"}, {"date"}):
            # In another form it may be the same value: "3 pm" and "15:00", "Friday" and "3 May".
            forms = [
                [(w.kind, _form(w) if w.kind == "number" else "") for w in side] for side in (self.gone, self.come)
            ]
            is_one = is_sole or (is_moved and new.verb in ("move", "reschedul", "postpon", "chang"))
            is_comparable = forms[0] == forms[1] and kinds <= {"number", "day", "month"}
            return is_comparable and was.preposition in ("", "on", "at") and (is_one or was.words[-1].text == "old")
        if len(kinds) > 1 or not is_whole or was.preposition:
            return False
        # "Rob" may be "Robert", and "Kenyan" is no other manager than "Priya".
        is_doubtful = self.gone[0].text[:2] == self.come[0].text[:2] or any(w.text.endswith(lex.PEOPLES) for w in words)
        return kinds == {"switch"} or (is_sole and (kinds == {"colour"} or (kinds <= NAMES and not is_doubtful)))
