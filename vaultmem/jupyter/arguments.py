"""A magic's line as text and options. A shell's rules would choke on "Ana's" and drop quotes and backslashes."""

import re
from enum import Enum, auto
from typing import Any

from vaultmem.errors import VaultError, nearest
from vaultmem.memory.properties import PROPERTIES, Holds, Property

_QUOTED = r"""(?:"([^"]*)"|'([^']*)'|“([^“”]*)”|‘([^‘’]*)’)"""
_BARE_WORD = r"""(?!--|["'“‘])(\S+)"""
_VALUE = rf"(?:=|\s+)(?:{_QUOTED}(?!\S)|{_BARE_WORD})"
_OPTION = r"(?<!\S)(?:--(?P<long>[A-Za-z][\w-]*)|-(?P<short>k))(?![^\s=])"
_END_OF_OPTIONS = r"\A\s*--(?!\S)"
_AS_TEXT = "Text that holds such words goes last, after ` -- `."
_ALIASES = {row.alias: row.option for row in PROPERTIES if row.alias}


class Takes(Enum):
    """What follows an option."""

    NOTHING = auto()
    TEXT = auto()
    NUMBER = auto()
    SEVERAL = auto()  # a text each time that it is given


Options = dict[str, Takes]  # by the name after `--`


def takes(row: Property) -> Takes:
    """What follows the option that sets a property."""
    if row.holds is Holds.FLAG:
        return Takes.NOTHING
    if row.is_list:
        return Takes.SEVERAL
    return Takes.TEXT


def parse(line: str, allowed: Options) -> tuple[str, dict[str, Any]]:
    """The text, kept as typed, and the options as keyword arguments. Those stand before or after the text."""
    texts = []
    arguments: dict[str, Any] = {}
    rest = line
    while found := re.search(f"{_OPTION}|{_END_OF_OPTIONS}", rest):
        before = rest[: found.start()]
        rest = rest[found.end() :]
        if found[0].strip() == "--":
            break
        texts.append(before)
        name = _option_name(found, allowed)
        keyword = name.replace("-", "_")
        if allowed[name] is Takes.NOTHING:
            arguments[keyword] = True
            continue
        value, rest = _take_value(found[0], rest)
        if allowed[name] is Takes.SEVERAL:
            arguments.setdefault(keyword, []).append(value)
        elif allowed[name] is Takes.NUMBER and value.isdecimal():
            arguments[keyword] = int(value)
        else:
            arguments[keyword] = value
    texts = [text.strip() for text in (*texts, rest) if text.strip()]
    if len(texts) > 1:
        raise VaultError(f"An option stands inside the text. Put a value of several words between quotes. {_AS_TEXT}")
    return "".join(texts), arguments


def _option_name(found: re.Match[str], allowed: Options) -> str:
    name = (found["long"] or found["short"]).lower().replace("_", "-")
    name = _ALIASES.get(name, name)
    if name in allowed:
        return name
    fix = f"{nearest(name, allowed)} " if allowed else ""
    raise VaultError(f"There is no option {found[0]:.40}. {fix}{_AS_TEXT}")


def _take_value(option: str, rest: str) -> tuple[str, str]:
    """The value at the start of `rest`, and what is left after it."""
    found = re.match(_VALUE, rest)
    if not found:
        raise VaultError(f"{option} needs a value. Put one of several words between quotes.")
    return "".join(found.groups("")), rest[found.end() :]


def unquoted(text: str) -> str:
    found = re.fullmatch(_QUOTED, text)
    return "".join(found.groups("")) if found else text
