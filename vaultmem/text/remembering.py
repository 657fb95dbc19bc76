"""The ways in which people ask to have something remembered. These need no reader."""

import re
from typing import NamedTuple

_LEAD_IN = (
    r"(?:(?:by the way|btw|fyi|also|oh|and|but|so|anyway|actually|ok|okay|hey|one more thing|please|pls|plz|bitte"
    r"|und|übrigens|por favor|y|et)[,:!]? )*"
)
_PLEASE = r"(?:(?:can|could|will|would) (?:you|u) (?:please )?|I (?:want|need|'d like) you to )?"
_REMEMBER = (
    r"(?:rem[em]{0,4}be?r|memori[sz]e|make a note|note (?:to self|for (?:later|the future|future reference))"
    r"|(?:save|add|commit) (?:this |that )?to (?:your )?memory"
    r"|merke? dir(?: bitte)?|onthoud|recuerda|acuérdate|retiens|souviens-toi|lembre-se|lembra-te|ricorda(?:ti)?"
    r"|запомни(?:те)?|zapamiętaj)"
)
_REMIND = r"(?:don'?t forget|do not forget|(?:keep|bear) in mind|vergiss nicht|no olvides|n'oublie pas)"
_LATER = r"(?:,? (?:please|pls|bitte)| for (?:the )?\w+(?: time| reference)?)?"
_THIS = r"(?: (?:this|that|these|the following|das|esto|eso|ça|ceci|dit|dat|questo|это))"
_THAT = r"(?:,? (?:that(?! time\b)|(?:de )?que|che|что|że) | qu')"
_REQUEST = (
    rf"(?i){_LEAD_IN}{_PLEASE}(?:(?:{_REMEMBER}|(?P<reminder>{_REMIND})){_LATER}"
    rf"(?:{_THIS}?{_LATER}(?:(?P<list>:)$|: | [-–—] |\W*$)|{_THAT}|,? (?=(?:I|my|we|our|ich|meine?|wir)\b)"
    r"|(?<!remember), (?!dass |dat )"
    r"| (?P<task>to) |(?P<subordinate>,? (?:dass|dat) ))"
    r"|(?:请|請)?(?:记住|記住)[，：,:]?|覚えて(?:おいて)?(?:ください)?[、：:])"
)
_POLITE_QUESTION = rf"(?i){_LEAD_IN}(?:can|could|will|would) (?:you|u) "
_JAPANESE_REQUEST = r"[、，。]?覚えて(?:おいて|いて)(?:ください|ね)?。?$"
_CLOSING_REQUEST = rf"(?i)[,;] {_LEAD_IN}{_REMEMBER}{_THIS}?{_LATER}\W*$|{_JAPANESE_REQUEST}"
_POINTS_BACK = r"(?i)(?:it|its|they|them|their|he|she|his|her|this|that|these|those)\b"


class Asked(NamedTuple):
    text: str  # empty where the request points at the message before
    sentences: list[str]  # those that it was made from
    is_task: bool = False  # "remember to"
    is_reminder: bool = False  # such words are as often about the task at hand


def asked_in(sentences: list[str]) -> list[Asked]:
    """What one paragraph asks to have remembered."""
    found: list[Asked] = []
    earlier: list[str] = []
    for at, sentence in enumerate(sentences):
        request = re.match(_REQUEST, sentence)
        closing = re.search(_CLOSING_REQUEST, sentence)
        is_question = sentence.endswith("?") and not re.match(_POLITE_QUESTION, sentence)
        if is_question or not (request or closing):
            earlier.append(sentence)
        elif request and (request["list"] or _opens_list(request, at, len(sentences))):
            return found + [Asked(item, [sentence, item]) for item in sentences[at + 1 :]]
        elif request:
            found.append(_asked(request, earlier))
            earlier = []
        elif closing:
            found.append(Asked(sentence[: closing.start()], [sentence]))
    return found


def _opens_list(request: re.Match[str], at: int, count: int) -> bool:
    """As a first line of "remember this pls" does."""
    is_bare = request.end() == len(request.string) and not request.string.endswith((".", "!"))
    return is_bare and at == 0 and count > 1


def _asked(request: re.Match[str], earlier: list[str]) -> Asked:
    sentence = request.string
    # A subordinate clause has its verb at the end, and is no sentence without the request.
    text = sentence if request["subordinate"] else sentence[request.end() :].removesuffix("?")
    used = [sentence]
    needs_earlier = not text or (re.match(_POINTS_BACK, text) and not re.match(r"(?i)th(?:is|ese) (?!is|are)\w", text))
    if needs_earlier and earlier and not earlier[-1].endswith("?"):
        text = f"{earlier[-1].rstrip('.!')}; {text}".rstrip("; ")
        used.insert(0, earlier[-1])
    is_task = bool(request["task"])
    return Asked(text, used, is_task, is_reminder=is_task or bool(request["reminder"]))
