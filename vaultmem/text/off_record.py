"""Which messages of a chat the user asked not to have remembered. `requests` knows the wordings."""

import re
from collections.abc import Iterable, Mapping

from vaultmem.text.echoes import stems
from vaultmem.text.messages import typed_text
from vaultmem.text.requests import Reach, Request, ends_request, is_about_work, requests_in

USER_ROLES = ("user", "human")

# The words by which people tell of a topic without naming it.
_TOPICS = (
    "job work employer company career boss manager colleague office hired fired quit salary profession",
    "health illness sick diagnosis diagnosed doctor medication therapy condition allergic hospital pregnant",
    "home address live moved house flat apartment street",
    "money finances salary earn debt owe loan savings rent mortgage income",
    "family wife husband partner son daughter kid child mother mom mum father dad sister brother",
)


def off_the_record(messages: Iterable[Mapping[str, object]]) -> set[int]:
    """The indexes of the user's messages that they want left out, among `{"role", "content"}` messages."""
    said = {at: typed_text(each.get("content")) for at, each in enumerate(messages) if each.get("role") in USER_ROLES}
    left_out: set[int] = set()
    earlier: dict[int, str] = {}
    previous = ""
    pending: set[Reach] = set()  # what earlier requests ask of this message
    for at, text in said.items():
        if not text:
            continue
        requests = [request for request in requests_in(text) if _is_meant(request, text, previous)]
        reaches = {reach for request in requests for reach in request.reaches}
        if Reach.WHOLE_CHAT in reaches:
            return set(said)
        if Reach.ONWARDS in pending and not ends_request(text):
            reaches.add(Reach.ONWARDS)
        if requests or Reach.ONWARDS in reaches or Reach.NEXT in pending:
            left_out.add(at)
        for request in requests:
            left_out.update(_pointed_back_at(request, earlier))
        pending = reaches
        earlier[at] = text
        previous = text
    return left_out


def without_request(text: str) -> str:
    """A message without the words that ask for it to be left out."""
    for request in reversed(requests_in(text)):
        text = f"{text[: request.start]} {text[request.end :]}"
    return text


def _is_meant(request: Request, text: str, previous: str) -> bool:
    """False of "delete that" or "keep it private" where the talk is of files, code or a draft."""
    if not request.is_ambiguous:
        return True
    rest = text[: request.start] + text[request.end :]
    if is_about_work(rest):
        return False
    return Reach.PREVIOUS not in request.reaches or (bool(previous) and not is_about_work(previous))


def _pointed_back_at(request: Request, earlier: dict[int, str]) -> list[int]:
    if Reach.FACT in request.reaches:
        named = stems(re.sub(r"\b(?:thing|stuff|bit|part)\b", "", request.topic))
        return [at for at, text in earlier.items() if named and 2 * len(named & stems(text)) > len(named)]
    if Reach.TOPIC in request.reaches:
        # If no message can be told to be the one, any of them may be.
        return _on_topic(request.topic, earlier) or list(earlier)
    if Reach.PREVIOUS in request.reaches and earlier:
        return [next(reversed(earlier))]
    return []


def _on_topic(topic: str, earlier: dict[int, str]) -> list[int]:
    named = stems(re.sub(r"\b(?:earlier|please|pls|thanks|ok)\b", "", topic))
    wanted = set(named)
    for related in map(stems, _TOPICS):
        if named & related:
            wanted |= related
    return [at for at, text in earlier.items() if stems(text) & wanted]
