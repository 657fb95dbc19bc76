"""One Markdown file or notebook, read from its bytes and edited without touching the rest of them."""

import codecs
import json
import re
from collections.abc import Mapping
from datetime import datetime
from functools import cached_property

import webencodings

from vaultmem.errors import VaultError
from vaultmem.notes import properties
from vaultmem.notes.links import Link, as_read, clean_tags, file_title, links_in, tags_in
from vaultmem.notes.passages import CUT, Heading, Passage, outline
from vaultmem.notes.properties import NewValue, Properties, Verbatim, as_list, as_text
from vaultmem.notes.strays import PRIVATE, SCOPE, Mark, notebook_marks, stray_marks
from vaultmem.text.dates import parse_moment

DATE_PROPERTIES = ("created", "date", "date created", "date_created", "created_at", "published")
ENDS_WITH = "ends_with"  # the last word of a memory, where it is not plain whether a `^` starts a block id


class Note:
    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, data
        self._typed, self._encoding = webencodings.decode(data, "utf-8")
        self.text: str = self._typed.replace("\r\n", "\n").replace("\r", "\n")
        self.block = properties.read(self.text)
        self.body = self.text.split("\n", self.block.body_line)[-1] if self._has_body else ""

    @cached_property
    def strays(self) -> list[Mark]:
        """Where the note tries to say that it is private, or to give a scope, outside its properties."""
        if self.path.lower().endswith(".ipynb"):
            return notebook_marks(self.text)
        typed = self.block.properties
        # The text of a memory or a chat that we wrote is somebody's words, which may quote anything.
        is_quoted = "turns" in typed or ("layer" in typed and self.path.endswith(f"{typed.get('id')}.md"))
        marks = stray_marks(self.text, self.block, may_quote_block=is_quoted)
        return [mark for mark in marks if mark.key == PRIVATE or not is_quoted or mark.line < self.block.body_line]

    @cached_property
    def properties(self) -> Properties:
        """As typed, and with what its marks say. A note that gives two scopes is private."""
        typed = self.block.properties
        if not self.strays:
            return typed
        scopes = [as_text(typed.get(SCOPE)) or ""] if not self.block.problem else []
        scopes += [mark.value for mark in self.strays if mark.key == SCOPE]
        scopes = list(dict.fromkeys(filter(None, scopes)))
        found = dict(typed)
        if scopes:
            found[SCOPE] = scopes[0]
        if len(scopes) > 1 or any(mark.key == PRIVATE for mark in self.strays):
            found[PRIVATE] = "true"
        return found

    @property
    def block_id(self) -> str:
        """The ` ^id` by which Obsidian links to the end of the body, with the space before it; or nothing."""
        return _block_id(self.body.rstrip(), as_text(self.block.properties.get(ENDS_WITH)))

    @property
    def words(self) -> str:
        """The body as it was said: without a block id, and without space around it."""
        return self.body.rstrip().removesuffix(self.block_id).strip()

    @property
    def _has_body(self) -> bool:
        return self.text.count("\n") >= self.block.body_line

    @property
    def problem(self) -> str | None:
        """Why this note is searched but never rewritten."""
        if "\ufffd" in self.text and not self.data.endswith(self._encoded(self._typed)):
            return "it is not valid UTF-8"
        return self.block.problem

    @cached_property
    def _outline(self) -> tuple[list[Passage], list[Heading]]:
        if self.path.lower().endswith(".ipynb"):
            return _notebook_outline(self.text)
        body, head = (
            self.body,
            self.text.split("\n")[self.block.first_line : self.block.body_line - 1] if self.block.problem else [],
        )
        if any(line[:1].isalnum() and ":" not in line for line in head):  # what is broken there may be prose
            return outline(self.text, 1)
        if "excalidraw-plugin" in self.properties or self.path.lower().endswith(".excalidraw.md"):
            body = re.split(r"(?m)^(?:#+ Drawing$|```(?:compressed-)?json)", body)[0]
        return outline(body, self.block.body_line + 1)

    @property
    def passages(self) -> list[Passage]:
        return self._outline[0]

    @property
    def headings(self) -> list[Heading]:
        return self._outline[1]

    @cached_property
    def title(self) -> str:
        first = self.headings[0] if self.headings else None
        opens_note = first and first.level == 1 and (not self.passages or first.line <= self.passages[0].line)
        typed = as_text(self.properties.get("title")) or (as_read(first.text) if first and opens_note else "")
        return " ".join(typed.split())[:300] or file_title(self.path)

    @property
    def aliases(self) -> list[str]:
        typed = self.properties.get("aliases") or self.properties.get("alias") or []
        return [alias.strip() for alias in (typed.split(",") if isinstance(typed, str) else typed) if alias.strip()]

    @cached_property
    def tags(self) -> list[str]:
        typed = as_list(self.properties.get("tags") or self.properties.get("tag"))
        return clean_tags([*typed, *tags_in(self._prose)])

    @cached_property
    def links(self) -> list[Link]:
        headings = [heading.text for heading in self.headings]
        return self.property_links + [link for text in (*headings, self._prose) for link in links_in(text)]

    @cached_property
    def property_links(self) -> list[Link]:
        return [link for typed in self.properties.values() for value in as_list(typed) for link in links_in(value)]

    @cached_property
    def date(self) -> datetime | None:
        """The date that the note gives itself, in a property or else in its file name."""
        stated = (
            parse_moment(as_text(self.properties[key]) or "") for key in DATE_PROPERTIES if key in self.properties
        )
        return next(filter(None, stated), None) or date_in_name(file_title(self.path))

    @property
    def _prose(self) -> str:
        """Long lines are put together again, since a cut may fall inside a link or inside backticks."""
        return "\n".join(passage.text for passage in self.passages if not passage.is_code).replace(f"{CUT}\n{CUT}", " ")

    def section(self, name: str) -> list[Passage]:
        """The passages under a heading, or the one with a `^block` id."""
        if name.startswith("^"):
            return [passage for passage in self.passages if re.search(rf"(?m){re.escape(name)}\s*$", passage.text)]
        start = next((h for h in self.headings if _anchor(h.text) == _anchor(name.rpartition("#")[2])), None)
        if not start:
            return []
        ends = [heading.line for heading in self.headings if heading.line > start.line and heading.level <= start.level]
        return [passage for passage in self.passages if start.line <= passage.line < min(ends, default=2**31)]

    def typed_property(self, key: str) -> Verbatim | None:
        """A property exactly as it stands, to be put into another version of the note."""
        if key not in self.block.spans:
            return None
        return Verbatim("\n".join(self.text.split("\n")[slice(*self.block.spans[key])]))

    def edited(self, changes: Mapping[str, NewValue], body: str | None = None) -> "Note":
        """This note with other properties or another body. Its line ends, encoding and other lines are kept."""
        if self.problem:
            raise VaultError(f"{self.path} is left as it is, because {self.problem}. Mend it in an editor.")
        lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", self._typed)
        newline = next((line[len(line.rstrip("\r\n")) :] for line in lines[:1]), "") or "\n"
        if body is not None:
            head = "".join(lines[: self.block.body_line])
            gap = self.body[: len(self.body) - len(self.body.lstrip("\n"))] if self._has_body else "\n"
            words = body.removesuffix(self.block_id)
            changes = dict(changes)
            for key, value in self._kept_from_body(words, "layer" in changes or "layer" in self.properties).items():
                changes.setdefault(key, value)
            new_body = f"{gap if head else ''}{words}{self.block_id}\n"
            lines = [*lines[: self.block.body_line], new_body.replace("\n", newline)]
        text = "".join(properties.splice(lines, self.block, changes, newline))
        marks = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        edited = Note(self.path, next(filter(self.data.startswith, marks), b"") + self._encoded(text))
        before, after = self.block.properties, edited.block.properties
        kept = {key: value for key, value in before.items() if key not in changes}
        expected = kept.keys() | {key for key, value in changes.items() if value is not None}
        is_overruled = body is None and any(
            mark.key in changes and mark.value != as_text(after.get(mark.key)) for mark in edited.strays
        )
        if edited.problem or is_overruled or after.keys() != expected or kept != {key: after[key] for key in kept}:
            raise VaultError(
                f"The properties of {self.path} cannot be edited safely. Write each once, on its own line."
            )
        return edited

    def _kept_from_body(self, body: str, is_memory: bool) -> dict[str, NewValue]:
        """The properties that a new body needs, so that it reads back as it is and uncovers nothing."""
        changes: dict[str, NewValue] = {}
        for key in (PRIVATE, SCOPE):
            if self.properties.get(key) != self.block.properties.get(key):
                changes[key] = True if key == PRIVATE else self.properties[key]
        if is_memory and _block_id(body + self.block_id, None) != self.block_id:
            changes[ENDS_WITH] = "".join(body[-200:].split()[-1:])
        elif ENDS_WITH in self.properties:
            changes[ENDS_WITH] = None
        return changes

    def _encoded(self, text: str) -> bytes:
        return bytes(webencodings.encode(text, self._encoding))


def _block_id(body: str, last_word: str | None) -> str:
    found = re.search(r"(?: |\n+)\^[A-Za-z0-9-]+$", body[-200:]) if "^" in body else None
    if not found or found[0].strip() == last_word:
        return ""
    if last_word and body.removesuffix(found[0]).endswith(last_word):
        return found[0]
    is_version = re.search(r"[\w:] \^\d{1,3}$", body[-8:])  # "We pin React at ^18"
    return "" if is_version else found[0]


def date_in_name(name: str) -> datetime | None:
    """The day in a file name or heading such as "2026-03-02 Travel call" or "202603021530 Idea"."""
    match = re.search(r"(?<![0-9A-Za-z])((?:19|20)\d\d)([-_. ]?)(\d\d)\2(\d\d)(?:\d{4}|\d{6})?(?!\d)", name)
    return parse_moment(f"{match[1]}-{match[3]}-{match[4]}") if match else None


def _anchor(heading: str) -> list[str]:
    """Links drop a heading's punctuation."""
    return re.findall(r"[^\W_]+", as_read(heading).casefold())


def _notebook_outline(text: str) -> tuple[list[Passage], list[Heading]]:
    """A notebook's Markdown cells. Lines are those of the JSON file, which holds one source line on each."""
    passages: list[Passage] = []
    headings: list[Heading] = []
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        return [], []
    sources = re.finditer(r'(?m)^[ \t]*"source": (\[$)?', text)
    line, position = 1, 0
    for number, (kind, source) in enumerate(cells, 1):
        found = next(sources, None)
        if found:
            line, position = line + text.count("\n", position, found.start()), found.start()
        if kind == "markdown":
            is_spread = bool(found and found[1])
            own_passages, own_headings = outline(source, line + 1)
            passages += [p._replace(cell=number, line=p.line if is_spread else line) for p in own_passages]
            headings += own_headings
    return passages, headings
