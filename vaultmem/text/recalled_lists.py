"""Find what another memory tool recalled and put above or under a prompt. It is known by its heading."""

import re

_LEAD_IN = r"(?:(?:here|below|these|the following) (?:is|are) )?(?:(?:the|some|your) )?"
_FETCHED = (
    r"(?:relevant|related|retrieved|recalled|remembered|stored|saved|known|matching|existing|injected"
    r"|long.term|short.term|persistent|user(?:'?s)?|\w*mem0|\w+memory|zep|letta)"
)
_QUALITY = rf"(?:{_FETCHED}|possibly|potentially|most|top|recent|past|previous|prior|core|personal|auto|\d+)"
_THE_USER = r"(?:(?:the|this) )?(?:current )?(?:user|customer|human|person)"
_EARLIER = r"(?:previous|past|prior|earlier|other) (?:conversation|chat|session|interaction)s?"
_MEMORY = r"(?:memory|memories)"
_FACTS = r"(?:facts?|context|information|info|knowledge|preferences|profile|details|notes|history|background)"
_ORIGIN = rf"(?:about|on|for|of|from|regarding) (?:{_THE_USER}|(?:your |our )?(?:{_EARLIER}|(?:\S+ )?{_MEMORY}))"
_TITLES = (
    rf"(?:{_QUALITY} )*{_MEMORY}(?: (?:{_FACTS}|bank|recall|results|search results|retrieved|recalled|found))?",
    rf"(?:{_QUALITY} )*{_FETCHED} (?:{_QUALITY} )*(?:{_FACTS}|{_MEMORY}) (?:about|for|from|and) (?!me\b|my).{{1,40}}",
    rf"(?:{_QUALITY} )*(?!relevant (?:info|details|background)){_FETCHED} (?:{_QUALITY} )*{_FACTS}",
    rf"(?:{_QUALITY} )*(?:{_FACTS}|{_MEMORY}) (?:(?:retrieved|recalled|known) )?{_ORIGIN}.{{0,40}}",
    rf"(?:what|things) (?:you|we|i) (?:already )?(?:know|remember) about (?:{_THE_USER}|you)",
    rf"about {_THE_USER}|(?:retrieved |recalled )?from (?:{_MEMORY}|{_EARLIER})|model set context",
    r"(?:relevante |gespeicherte )?erinnerungen|fakten über den (?:be)?nutzer",
    r"(?:recuerdos|memorias)(?: relevantes| guardad[oa]s)?|souvenirs(?: pertinents| enregistrés)?",
)
_TITLE = rf"(?i){_LEAD_IN}(?:{'|'.join(_TITLES)})"
# Nobody types these in brackets, so there they need no more words.
_BRACKETED_TITLE = rf"(?i)\s*\[[^\]]{{0,30}}\b(?:context|{_MEMORY}|recall(?:ed)?)\b[^\]]{{0,80}}\](?![(\]])"
_TAG = r"(?:[\w-]{0,30}[_-])?(?:memor(?:y|ies)|facts)(?:[_-][\w-]{0,30})?"
_TAGGED = rf"(?is)(?<!`)<({_TAG})(?: [^<>\n]{{0,200}})?>(?:(?!<\1[ >]).)*?</\1>"
_CLOSING = rf"(?i)\W*(?:/|end\b).{{0,30}}(?:context|{_MEMORY}|facts|recall)\W*"
_ITEM = r"\s*(?:[-*•+–·] |\d+[.)] |\[[^\]]{1,40}\]\S* )|\s+\S"
_SUBHEADING = r"#+ .{1,40}|\W*(?:\w+ ){0,2}\w+\W*:\W*"
_OWN_SUBHEADING = r"(?i)\b(?:me|my|myself|i|our|us|remember|mich|mir|meine?|mí|moi)\b"
_LONGEST_TITLE = 120


def without_recalled_lists(text: str) -> str:
    """The text with an empty line in place of each recalled list and its heading."""
    lines = re.sub(_TAGGED, "\n\n", text).split("\n")
    last_closing = max((at for at, line in enumerate(lines) if _is_closing(line)), default=0)
    kept = []
    at = 0
    while at < len(lines):
        if not _is_heading(lines[at]):
            kept.append(lines[at])
            at += 1
            continue
        kept.append("")
        at = _after_closing(lines, at) if at < last_closing else _after_list(lines, at)
    return "\n".join(kept)


def _is_heading(line: str) -> bool:
    if re.match(_BRACKETED_TITLE, line):
        return True
    title = line.partition(":")[0]
    if len(title) > _LONGEST_TITLE or re.match(r"\s*[-*•] ", title):
        return False
    title = re.sub(r"\([^()]*\)", "", title).replace("_", " ")
    words = re.findall(r"\w[\w'-]*", title)
    return bool(re.fullmatch(_TITLE, " ".join(words)))


def _is_closing(line: str) -> bool:
    return len(line) <= _LONGEST_TITLE and bool(re.fullmatch(_CLOSING, line))


def _after_closing(lines: list[str], at: int) -> int:
    while not _is_closing(lines[at]):
        at += 1
    return at + 1


def _after_list(lines: list[str], heading: int) -> int:
    """The number of the first line that no longer belongs to the heading."""
    title_end = "]" if lines[heading].lstrip().startswith("[") else ":"
    after_title = lines[heading].partition(title_end)[2]
    has_items = bool(re.search(r"\w", after_title))
    at = heading + 1
    while at < len(lines):
        line = lines[at]
        if re.match(_ITEM, line):
            has_items = True
        elif not re.search(r"\w", line) or _is_subheading(line):
            pass
        elif has_items:
            break
        else:  # with no bullets, only an empty line tells where the list ends
            has_items = True
            while at + 1 < len(lines) and lines[at + 1].strip():
                at += 1
        at += 1
    return at


def _is_subheading(line: str) -> bool:
    if len(line) > _LONGEST_TITLE or re.search(_OWN_SUBHEADING, line):
        return False
    return bool(re.fullmatch(_SUBHEADING, line))
