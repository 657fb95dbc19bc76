"""Wikilinks, Markdown links and tags, and the file that a link means."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from vaultmem.text.words import fold

_WIKILINK = r"\[\[([^\[\]|#\n]*)(?:#([^\[\]|\n]*))?(?:\|([^\[\]\n]*))?\]\]"
_MARKDOWN_LINK = r"(?<!!)\[([^\[\]\n]{0,300})\]\((?:<([^<>\n]{1,500})>|([^()\s]{1,500}))(?: \"[^\"\n]*\")?\)"
_INLINE_CODE = r"``.{1,2000}?``|`[^`\n]+`"


class Link(NamedTuple):
    target: str
    heading: str = ""
    shown: str = ""


def links_in(text: str) -> list[Link]:
    """Links to other notes. What stands in backticks is no link."""
    if "[[" not in text and "](" not in text:
        return []
    text = without_code(text)
    found = [Link(target.rstrip("\\").strip(), *rest) for target, *rest in re.findall(_WIKILINK, text)]
    for shown, bracketed, bare in re.findall(_MARKDOWN_LINK, text) if "](" in text else []:
        from urllib.parse import unquote

        target, _, heading = unquote(bracketed or bare).partition("#")
        if ":" not in target:
            found.append(Link(target, heading, shown))
    return [link for link in found if link.target]


def tags_in(text: str) -> list[str]:
    return clean_tags(re.findall(r"(?<!\S)#([\w/-]*[^\W\d][\w/-]*)", without_code(text))) if "#" in text else []


def clean_tags(typed: Iterable[str]) -> list[str]:
    """Tags however they were separated, quoted or marked."""
    return list(dict.fromkeys(tag for text in typed for tag in re.findall(r"[^\s,，#\"'\[\]]+", text)))


def without_code(text: str) -> str:
    return re.sub(_INLINE_CODE, " ", text) if "`" in text else text


def as_read(text: str) -> str:
    """`text` as a reader sees it: each link is its label."""
    if "[[" in text:
        text = re.sub(_WIKILINK, lambda link: link[3] or link[1].rpartition("/")[2], text)
    return re.sub(_MARKDOWN_LINK, r"\1", text) if "](" in text else text


def file_title(path: str) -> str:
    """A path or link target without its folders and ending."""
    name = readable(path.rpartition("/")[2])
    return name.rpartition(".")[0] if name.lower().endswith((".md", ".ipynb")) else name


def readable(path: str) -> str:
    """A path as its owner reads it. Python escapes the bytes of a name that the locale cannot decode."""
    if path.isascii():
        return path
    return re.sub(
        "[\udc80-\udcff]+", lambda run: run[0].encode(errors="surrogateescape").decode(errors="replace"), path
    )


def name_of(reference: str) -> str:
    """The folded name in a path, a link or a plain name."""
    links = links_in(reference)
    return " ".join(fold(file_title(links[0].target if links else reference.strip())).split())


def resolve(target: str, namesakes: list[str], origin: str = "") -> str | None:
    """Which of the paths with the right file name a link in the note `origin` means."""
    wanted = fold(posixpath.join(posixpath.dirname(target), file_title(target)))
    nearby = posixpath.normpath(posixpath.join(fold(readable(posixpath.dirname(origin))), wanted))
    by_stem = {fold(readable(path.rpartition(".")[0])): path for path in namesakes}
    ending = f"/{wanted.lstrip('./')}"
    below = sorted((path for stem, path in by_stem.items() if f"/{stem}".endswith(ending)), key=lambda p: (len(p), p))
    return by_stem.get(nearby) or next(iter(below), None)
