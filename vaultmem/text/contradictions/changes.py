"""What a word of change ("sold", "moved", "now") reaches in an older claim that is worded otherwise."""

from collections.abc import Iterable

from vaultmem.text.contradictions import lexicon as lex
from vaultmem.text.contradictions.claims import ME, Claim
from vaultmem.text.contradictions.rivals import NAMES
from vaultmem.text.contradictions.tagging import Word, stems


def gives_up(old: Claim, new: Claim, same_subject: bool) -> bool:
    """Whether the newer ends or leaves behind what the older states: "sold the van", "from Vim to Zed"."""
    dropped = stems(new.dropped)
    if not dropped or old.marks & {"not", "ended"} or "not" in new.marks or dropped == stems(old.dropped):
        return False
    subject = stems(new.subject)
    is_stated = dropped <= old.values or any(word.kind in NAMES and word.stem in old.values for word in new.dropped)
    if not same_subject:  # what the speaker, or no one in particular, gives up may be what some thing is or uses
        is_general = new.subject == ME or new.verb == "replac" or dropped == subject or subject <= old.values
        is_used = old.attribute in lex.USE_VERBS or old.attribute == "be" or old.subject == ME
        return is_general and (dropped == stems(old.subject) or (is_used and is_stated))
    if dropped == subject:
        return (old.attribute not in lex.MANY_VERBS or "passive" in old.marks) and "past" not in old.marks
    is_job = dropped == {"job"} and old.attribute in ("employer", "job")
    return is_stated or is_job or dropped == {old.verb} or (bool(old.values) and old.values <= dropped)


def revisits(old: Claim, new: Claim) -> bool:
    """Whether the newer changes a thing that the older names, in whatever part of either sentence it stands."""
    if "now" not in new.marks or (old.marks | new.marks) & {"not", "also"} or "ended" in old.marks:
        return False
    named, named_anew = stems(old.words) | {old.verb}, stems(new.words) | {new.verb}
    if not _parties(old) <= named_anew or (not _parties(new) <= named and old.verb != new.verb):
        return False
    was = [word for word in old.words if word.stem not in named_anew and word not in ME]
    now = [word for word in new.words if word.stem not in named | lex.ASPECT_NOUNS and word not in ME]
    is_one_of_many = old.attribute in lex.MANY_VERBS and "passive" not in old.marks
    # "The gym membership" is the gym's, but "the read timeout" is not "the connect timeout".
    is_about_old = bool(matter(new) & named) and matter(new) <= named | lex.ASPECT_NOUNS
    if "ended" in new.marks:
        can_end = not is_one_of_many or old.attribute in ("support", "have")
        return is_about_old and can_end and (bool(matter(new) - named) or old.verb in matter(new))
    if not was or not now:
        return False
    is_alike = bool(_sorts(was) & _sorts(now))
    if old.subject == new.subject == ME:
        return not is_one_of_many and bool(_things(old.words) & _heads(new)) and (is_alike or "new" not in new.marks)
    if stems(old.subject) == stems(new.subject):  # what `rivals` leaves: "uses cookies", "was switched to tokens"
        is_general = new.attribute == "be" if old.attribute == "be" else new.attribute == new.verb
        return "change" in new.marks and old.attribute in ("be", "use") and is_general
    subject = _things(old.subject) - lex.ASPECT_NOUNS
    is_subject_named = subject & _heads(new) and subject <= named_anew and (new.subject == ME or old.verb == new.verb)
    if is_subject_named and not is_one_of_many and (is_alike or "change" in new.marks):
        return True
    is_about_old = is_about_old and new.subject[0].stem in named  # "the support team" is not "the sales team"
    return is_about_old and (is_alike or new.attribute == old.attribute == "name")


def touches(old: Claim, new: Claim) -> bool:
    """The last resort: the newer tells of a turn of events, and comes back to the heart of the older."""
    has_turned = "past" in new.marks and (new.verb in lex.TURN_VERBS or new.verb == f"re{old.verb}")
    if not (has_turned or "now" in new.marks) or "also" in new.marks or old.marks & {"ended", "not"}:
        return False
    is_same_party = _parties(old) == _parties(new) or _parties(new) == frozenset()
    if not is_same_party or (new.values and new.values <= old.values and old.attribute == new.attribute):
        return False
    if stems(old.subject) == stems(new.subject) and old.subject != ME and not _parties(old):
        return has_turned and (not new.values or new.verb == f"re{old.verb}")  # "the project has resumed"
    # The older one's value comes up again in another role: "rent my flat", "own my flat now".
    values = stems(word for slot in old.slots for word in slot.words if word.kind not in lex.TIME_KINDS)
    is_addition = new.attribute in lex.MANY_VERBS and old.attribute in lex.MANY_VERBS and new.verb != "give"
    return old.verb != new.verb and not is_addition and bool(values & (_heads(new) | stems(new.words[:2])))


def matter(claim: Claim) -> frozenset[str]:
    """What a claim tells of: that which it ends, or else its subject."""
    return _things(claim.dropped if "ended" in claim.marks else claim.subject)


def _things(words: Iterable[Word]) -> frozenset[str]:
    return stems(word for word in words if word.kind in NAMES | {"", "person"} and word not in ME)


def _heads(claim: Claim) -> frozenset[str]:
    """The noun that each phrase is about: the bag, and not the laptop, in "a laptop bag"."""
    phrases = (claim.subject, *(slot.words for slot in claim.slots))
    nouns = ([word for word in words if word.stem not in lex.ASPECT_NOUNS] for words in phrases)
    return _things(word for words in nouns for word in ([w for w in words if not w.kind] or words)[-1:])


def _parties(claim: Claim) -> frozenset[str]:
    """The words that tell whose fact it is."""
    return stems(
        word for word in claim.subject if word.is_label or word.kind == "person" or word.stem in lex.MANY_NOUNS
    )


def _sorts(words: list[Word]) -> set[str]:
    return {"name" if word.kind in NAMES | {"person"} else word.kind for word in words} - {"", "owner"}
