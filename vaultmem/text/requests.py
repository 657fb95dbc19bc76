"""The ways in which people ask not to have something remembered, and how far each request reaches."""

import re
from enum import Enum, auto
from typing import NamedTuple

from vaultmem.text.secrets.folding import fold


class Reach(Enum):
    """What a request covers besides the message that it stands in."""

    PREVIOUS = auto()
    NEXT = auto()
    ONWARDS = auto()  # until the user is back on the record
    TOPIC = auto()  # the earlier messages about something
    FACT = auto()  # the earlier messages that state what it repeats
    WHOLE_CHAT = auto()


class Request(NamedTuple):
    start: int
    end: int
    reaches: set[Reach]
    topic: str
    is_ambiguous: bool  # the same words are said of files and code


def _any_of(listed: str) -> str:
    """A pattern for one of the comma-separated patterns, as they read in folded text."""
    return "(?:" + "|".join(fold(each.strip()) for each in listed.split(",")) + ")"


_FILLER = _any_of("""please, pls, plz, plse, kindly, oops, whoops, oh, ah, ugh, um+, uh+, hm+, ok, okay, wait, no, nah,
    actually, sorry, hey, yeah, lol, haha, btw, also, and, but, so, just, now, then, maybe, nvm, never mind, let's,
    on second thoughts?, (?:can|could|would|will) (?:you|u|we), i(?:'d| would) (?:rather|prefer) you,
    i(?:'d like| want| need) you to, you (?:can|should|must), bitte, ach, aber, und, por favor, pero, mas, mais, stp,
    svp, s'il (?:te|vous) plaît, per favore, ma, maar, alsjeblieft, пожалуйста, ой, но, только""")
_AFTERWORD = _any_of("""please, pls, plz, but, though, tho, part, bit, one, last, about me, lol, haha, ok, okay, btw,
    thanks, thx, ty, sorry, anywhere, either, actually, bitte, wieder, por favor, stp, svp, per favore, alsjeblieft,
    maar, aber, pero, mais, mas, пожалуйста""")
_OPENS = rf"(?:^|(?<=[.,;:!?(¿¡-])|(?<=\bplease)|(?<=\bbut)|(?<=\band)|(?<=\bpls))[ *]{{0,3}}(?:{_FILLER},? ){{0,5}}"
_CLOSES = rf"(?= ?(?:$|[^\w\s'])| {_AFTERWORD}\b)"

_DO_NOT = r"(?:don'?t|do not|never|not|didn't|no need to)(?: ever)?"
_KEEP = r"(?:rem[em]{0,4}be?r|save|store|record|memori[sz]e|keep|retain)"
_MEMORY = r"(?:(?:your|ur|the|my) )?(?:long.term )?(?:memory|memories|records?|notes)"
_CHAT = r"(?:this|our|the|today's) (?:whole |entire )?(?:chat|conversation|convo|session|thread|discussion)"
_I_SAID = r"(?:i|we)(?:'ve| have)? (?:just |ever |even )?(?:said|say|told (?:you|u)|tell you|wrote|mentioned|shared)"
_COMING = r"(?:(?:the|my|this) (?:next|following)(?: \w+)?|what (?:follows|comes next|i'?m (?:about|going) to \w+))"
_THAT = (
    rf"(?:(?:any|all) of )?(?:{_CHAT}|{_COMING}|(?:the|my|that) (?:last|previous) (?:message|msg|thing|bit|part)"
    r"|the above|(?:this|that)(?: info(?:rmation)?| message| detail)?|it)"
)
_WHAT_I_SAID = (
    rf"(?:(?:what|anything|everything|all)(?: that)? {_I_SAID}|(?:any|every)thing (?:from|in|of|about) {_CHAT})"
)
_SECRET = r"(?:strictly |highly |very )?(?:confidential|a secret|secret|private)"
_BETWEEN_US = r"(?:(?:just|strictly) )?(?:between|btwn) (?:us|ourselves|(?:you|u) (?:and|&|n) (?:me|i)|me and you)"

_ENGLISH = (
    rf"(?:{_DO_NOT} {_KEEP}|forget|scratch) (?:{_THAT}{_CLOSES}|{_WHAT_I_SAID}|{_I_SAID})",
    rf"(?:forget about|{_DO_NOT} (?:note|write)) {_THAT}(?: down)?{_CLOSES}",
    rf"{_DO_NOT} remember (?:that|my|anything)\b",
    rf"{_DO_NOT} (?:{_KEEP}|put|add|commit|write) {_THAT} (?:in|into|to) {_MEMORY}{_CLOSES}",
    rf"(?:delete|remove|erase|wipe|drop|clear|strike|take|keep|leave) (?:{_THAT}|{_WHAT_I_SAID})"
    rf" (?:from|out of) {_MEMORY}",
    rf"(?:delete|remove|erase|wipe) (?:{_WHAT_I_SAID}|{_CHAT}{_CLOSES})",
    r"pretend i (?:never|didn'?t) (?:said|say|told|tell|mention(?:ed)?)\b",
    rf"(?:keep {_THAT}|{_THAT}(?: is|'s| stays| was)) (?:{_BETWEEN_US}|to yourself|confidential|in confidence)",
    rf"{_THAT}(?: is|'s| was) (?:strictly |highly )?(?:confidential|not (?:to be|for) (?:saved|remembered|memory))",
    rf"(?:keep {_THAT}|{_THAT}(?: is|'s)) {_SECRET}(?=:|,? but )",
)
_OTHER_LANGUAGES = _any_of("""vergiss (?:das|es)(?: bitte)?(?: wieder)?, vergiss.? was ich,
    (?:das )?nicht (?:merken|speichern),
    (?:merke? dir|speichere?) (?:das|dies|es) (?:bitte )?nicht, das (?:ist vertraulich|bleibt unter uns),
    vergeet (?:dat|dit|het), onthoud (?:dit|dat) niet, sla (?:dit|dat) niet op, niet (?:onthouden|opslaan),
    oubliez? (?:ça|cela), ne (?:retiens|retenez|mémorisez?|gardez?) pas (?:ça|cela|ceci),
    n'enregistrez? pas (?:ça|cela|ceci), c'est confidentiel, ça reste entre nous,
    olvida (?:eso|esto), olvídalo, no (?:guardes|recuerdes|memorices) (?:esto|eso), no lo (?:guardes|recuerdes),
    (?:esto )?es confidencial, (?:esto|que) qued[ae] entre nosotros, esque[cç][ea] (?:isso|isto),
    não (?:guarde|salve|lembre|memorize) d?(?:isso|isto), (?:isso|isto) é confidencial,
    dimentica(?:lo| questo), non (?:salvare|ricordare|memorizzare) questo, non (?:salvarlo|ricordarlo),
    забудь(?:те)?(?: это| об этом)?, не (?:запоминай|сохраняй)(?:те)?(?: это(?:го)?)?, это конфиденциально,
    zapomnij o tym, nie zapamiętuj tego, glöm det, bunu unut, bunu kaydetme""")
_OTHER_OPENINGS = _any_of("""vergiss (?:alles|dieses|unser), vergeet (?:wat ik|alles|dit gesprek),
    oubliez? (?:ce que|tout|cette conversation), olvida (?:lo que|todo|esta conversación),
    esque[cç][ea] (?:o que|tudo|es[st]a conversa), dimentica (?:quello che|tutto|questa conversazione),
    забудь(?:те)?.? (?:что я|всё|этот разговор)""")
_UNSPACED = _any_of("""(?<![我要别別会會])(?:忘掉|忘记|忘記|忘了)(?:这个|這個|[刚剛]才|我[刚剛说說]|它|这段),
    (?:不要|别|別|不用|请勿)(?:记住|記住|记下|記下|记录这|保存这), 请保密, 請保密,
    (?:今の|それ|これ|この会話)[はを]?忘れて(?![いたしま]),
    忘れてください, (?:覚え|記憶し|記録し)ないで, ここだけの話, オフレコ, 기억하지 ?마, 잊어 ?(?:줘|주세요|버려)""")
# These announce what follows them.
_CONFIDING = _any_of("""confidentially, in confidence, otr, (?:ganz |nur )?unter uns(?: gesagt)?, im vertrauen,
    entre nous, entre (?:tú y yo|nosotros), (?:cá )?entre nós, (?:tra|fra) (?:noi|me e te), onder ons(?: gezegd)?,
    между нами""")
_AMBIGUOUS = (
    rf"(?:delete|remove|erase|wipe|unsay|strike) {_THAT}",
    rf"keep {_THAT} {_SECRET}",
    rf"{_THAT}(?: is|'s) {_SECRET}",
    _any_of("""lösche? das, (?:supprime|efface) ça, (?:borra|elimina) eso, bórralo, apag[au]e? isso, cancellalo,
        verwijder dat, удали это"""),
)
_REQUEST = (
    rf"(?m){_OPENS}(?:{'|'.join(_ENGLISH)}|{_OTHER_OPENINGS}|{_OTHER_LANGUAGES}{_CLOSES}"
    rf"|forget (?:that )?(?=(?P<fact>(?:i|we|my|our)\b[^.,;!?\n]+))"
    rf"|(?:scrub|delete|remove|erase|wipe) (?=(?P<thing>[^.,;!?\n]{{3,60}}) from (?:your|ur) memory)"
    rf"|(?P<confiding>(?:{_BETWEEN_US}|{_CONFIDING})(?= ?(?:$|[,:.-])| (?:i|my|we)\b))"
    rf"|(?P<ambiguous>{'|'.join(_AMBIGUOUS)}){_CLOSES})"
    rf"|(?<!called )(?<!named )\boff[ -](?:the[ -])?record\b|{_UNSPACED}"
)

_AROUND = 1000  # characters on each side of a request that show what it means
_WHOLE_CHAT = rf"{_CHAT}|\b(?:any|all) of this|\b(?:any|every)thing (?:i|we)\b|" + _any_of("""gespräch, unterhaltung,
    gesprek, cette conversation, conversación, conversa\\b, conversazione, разговор, 对话, 對話, 会話, 대화,
    (?:vergiss|vergeet) alles, oubliez? tout, olvida todo, esque[cç][ea] tudo, dimentica tutto, забудь всё""")
_ONWARDS = r"\b(?:go|going|follows|next)\b.{0,20}off.the.record|\bfrom (?:now|here) on\b|\buntil i say\b"
_TOPIC = r"(?: \w+){0,2}? (?:about|regarding|uber|sobre|sur|de|over|su|о|об|про) ([^.,;!?\n]+)"
_FIRST_PERSON = r"\b(?:i|im|my|we|our|ich|meine?|je|mon|ma|mi|yo|eu|meu|ik|mijn|я)\b.* \w"
_APOLOGY = r"\bi (?:should(?:n'?t| not)|didn'?t mean|changed my mind|take that back)[^.!?]*|\bmy bad"
# After these, "forget it" means "never mind".
_DOES_IT_ALONE = r"[,.!]? (?:i'?ll|i will|i can|let's|we'?ll|just|it's fine|doesn'?t matter)\b"
_WORK = (
    r"`|\w\.(?:[a-z]{1,4})\b|\w[/_]\w|\w\(|\b(?:files?|folders?|director(?:y|ies)|functions?|methods?|class(?:es)?"
    r"|variables?|tests?|branch(?:es)?|commits?|repo(?:sitory)?|code|lines?|comments?|imports?|scripts?|configs?"
    r"|modules?|fields?|columns?|logs?|pr|api|endpoints?|helpers?|bugs?|errors?|paragraphs?|drafts?)\b"
    rf"|^(?:{_FILLER},? )*(?:add|write|create|make|fix|run|show|list|find|check|rename|move|update|implement)\b"
)


def requests_in(text: str) -> list[Request]:
    """The requests in one message, in order."""
    folded = fold(text)
    return [_request(match) for match in re.finditer(_REQUEST, folded) if not _is_about_a_thing(match)]


def ends_request(text: str) -> bool:
    """Whether the user says that what follows may be remembered again."""
    return bool(re.search(r"\bon the record|\b(?:can|may|start|resume) (?:remember|sav)\w* .{0,12}again", fold(text)))


def is_about_work(text: str) -> bool:
    """Whether a message speaks of files or code, or orders a piece of work."""
    return bool(re.search(_WORK, fold(text)))


def _is_about_a_thing(match: re.Match[str]) -> bool:
    """As in "that never gets called, remove it", where the words before are not about the user."""
    if match[0].endswith("forget it") and re.match(_DOES_IT_ALONE, match.string[match.end() :]):
        return True
    if not match["ambiguous"] or match.string.startswith(":", match.end()):
        return False
    before = re.sub(_APOLOGY, "", match.string[max(0, match.start() - _AROUND) : match.start()])
    return len(before.split()) >= 2 and not re.search(_FIRST_PERSON, before)


def _request(match: re.Match[str]) -> Request:
    before = match.string[max(0, match.start() - _AROUND) : match.start()]
    after = match.string[match.end() : match.end() + _AROUND]
    opening = re.split(r"[.!?\n]", before)[-1]
    closing = re.split(r"[.!?:\n]", after)[0]
    sentence = opening + match[0] + closing
    is_ambiguous = bool(match["ambiguous"])
    if match["fact"] or match["thing"]:
        return Request(match.start(), match.end(), {Reach.FACT}, match["fact"] or match["thing"], is_ambiguous)
    topic = re.match(_TOPIC, after)
    if topic and not re.search(_CHAT, sentence) and topic[1] not in ("me", "that", "it"):
        return Request(match.start(), match.end(), {Reach.TOPIC}, topic[1], is_ambiguous)
    if re.search(_ONWARDS, sentence):
        reaches = {Reach.ONWARDS}
    elif re.search(_WHOLE_CHAT, sentence):
        reaches = {Reach.WHOLE_CHAT}
    else:
        reaches = _neighbours(match, before, after)
    return Request(match.start(), match.end(), reaches, "", is_ambiguous)


def _neighbours(match: re.Match[str], before: str, after: str) -> set[Reach]:
    """Which of the messages on either side "this" means, if it is not the one that it stands in."""
    has_sequel = len(after.split()) >= 3 or (not after.isascii() and len(after) >= 8)
    if re.search(_COMING, match[0]):
        return set() if has_sequel and after.startswith(":") else {Reach.NEXT}
    if re.search(_FIRST_PERSON, re.sub(_APOLOGY, "", before)):
        return set()
    if match["confiding"] or after.strip() == ":":
        return set() if has_sequel else {Reach.NEXT}
    if re.match(r"(?::|,? but)\s*\w", after) or (has_sequel and _introduces(match[0], after)):
        return set()
    if not has_sequel and re.search(r"\bthis is\b", match[0]):
        return {Reach.PREVIOUS, Reach.NEXT}
    return {Reach.PREVIOUS}


def _introduces(request: str, after: str) -> bool:
    """As in "Off the record, I have a twin" and "This is confidential. I have a twin"."""
    if re.search(rf"\b(?:that|it|forget|scratch|last|previous)\b|{_I_SAID}", request):
        return False
    return len(re.sub(_APOLOGY, "", after).split()) >= 3
