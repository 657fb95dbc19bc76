"""What a `source` property points at: a note, or lines of a file in a code repository."""

import re
from typing import NamedTuple

from vaultmem.notes.links import Link, links_in

_CODE = (
    r"(?:(?P<repository>[\w.-]+):(?!//|[\d-]+$))?"
    r"(?P<path>[^:#\n]+?)(?:(?:#L|:)(?P<first>\d{1,7})(?:-L?(?P<last>\d{1,7}))?)?"
)


class CodeSource(NamedTuple):
    """Written "repository:path#L10-L20". The repository's name and the lines are optional."""

    repository: str | None
    path: str
    lines: tuple[int, int] | None


def code_source(source: str) -> CodeSource | None:
    match = re.fullmatch(_CODE, source.strip()[:1000])
    if not match or "[[" in source:
        return None
    lines = (int(match["first"]), int(match["last"] or match["first"])) if match["first"] else None
    return CodeSource(match["repository"], match["path"].removeprefix("./"), lines)


def note_link(source: str) -> Link | None:
    """The note that a link or a path leads to. A path may hold signs that a link cannot, as in "Session #3.md"."""
    if link := next(iter(links_in(source)), None):
        return link
    path = re.fullmatch(r"(?is)([^:]*?\.(?:md|ipynb))(?:#(.*))?", source)
    return Link(path[1], path[2] or "") if path else None


def looks_like_note(source: str) -> bool:
    """Whether a source is written as a link or a path, and not as a few words."""
    return bool(re.search(r"(?i)\[\[|\]\(|\.(?:md|ipynb)\b|^obsidian:", source)) or "/" in source.partition(" ")[0]


def link_to(path: str) -> str:
    """A note as a source: a wikilink, or its path where the name would break one."""
    return path if re.search(r"[\[\]|#^`]|%%", path) else f"[[{path.removesuffix('.md')}]]"


def paths_in(source: str) -> list[str]:
    """Every way to read a source as the names or paths of notes, since `#`, `|` and `]` may be part of a name."""
    source = source.strip()
    if re.match(r"(?i)(?:file|obsidian)://", source):
        from urllib.parse import parse_qs, unquote, urlsplit

        query = parse_qs(source.partition("?")[2])
        source = (query.get("file") or query.get("path") or [unquote(urlsplit(source.replace("[", "%5B")).path)])[0]
    elif re.match(r"[\w+.-]+://\S*$", source):
        return []
    texts = re.findall(r"\[\[(.+?\]*)\]\]", source) + re.findall(r"^!?\[\[(.+)\]\]$", source)
    texts += [link.target for link in links_in(source)]
    if not source.startswith(("[[", "![[")):
        texts += [source, source.strip("\"'`<>")]
    for before in re.findall(r"(?i)[^,;]*?\.(?:md|ipynb)\b", source):  # "see Diary.md, line 3"
        words = before.split()
        texts += [" ".join(words[at:]).lstrip("\"'`(<") for at in range(len(words))[-12:] if "://" not in before]
    paths = []
    for text in texts:
        ends = [cut.start() for cut in re.finditer(r"\\?\||[#^]|:\d| \(cell \d", text)]
        paths += [text[:end].strip() for end in (len(text), *ends[:20])]
    paths += [path.replace("\\", "/") for path in paths]
    return [path for path in dict.fromkeys(paths) if path and "\0" not in path]
