"""Results as lines of text, for a terminal and for `print`. All that comes from a note passes through `styled`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from vaultmem.errors import printable
from vaultmem.results import highlighted

if TYPE_CHECKING:
    from vaultmem import Entity, Event, Finding, Hit, Memory, Report, Why

T = TypeVar("T")
SECTIONS = {
    "facts": "Facts",
    "decisions": "Decisions",
    "promises": "Open promises",
    "questions": "Open questions",
    "mentions": "Meetings and mentions",
}
_ASSUMED = "planned; the outcome is assumed"
_COLOURS = {"current": "green", "stale": "yellow", "disputed": "yellow", "proposed": "cyan"}


class Readable:
    """A result that reads in a REPL or in `print` as it does on the command line."""

    def __repr__(self) -> str:
        return plain(self)

    @property
    def label(self) -> str:
        """The status as every front end shows it. Empty for a result that has none."""
        fields = vars(self)
        if "status" not in fields:
            return ""
        return label_of(fields["status"], fields["reason"], is_assumed=bool(fields["original"]))


class Listing(list[T]):
    """A list of results, which prints as one."""

    def __repr__(self) -> str:
        return plain(self) if form_of(self) else super().__repr__()


def form_of(result: object) -> str | None:
    """The name of a result's class, or of the class of a list's items. None for anything else."""
    items = result if isinstance(result, list) else [result]
    kind = type(items[0]) if items else None
    is_ours = kind and kind.__name__ in FORMS and kind.__module__.startswith("vaultmem.")
    return kind.__name__ if kind and is_ours and all(type(item) is kind for item in items) else None


def plain(result: Any) -> str:
    """A result, or a list of like ones, without colour."""
    from click import unstyle

    items = result if isinstance(result, list) else [result]
    return unstyle("\n".join(FORMS[type(items[0]).__name__](items))).rstrip()


def styled(text: object, **style: Any) -> str:
    import click  # a hook imports this module with the results, and prints none of them

    clean = printable(str(text))
    return click.style(clean, **style) if clean and style and not os.environ.get("NO_COLOR") else clean


def row(*cells: str | None) -> str:
    return "  ".join(cell.replace("\n", " ") for cell in cells if cell)


def indented(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")


def label_of(status: str, reason: str | None, *, is_assumed: bool) -> str:
    """The one wording of a status. `is_assumed` is for a plan that a dream has put in the past tense."""
    words = reason or str(status)
    if status not in words:
        words = f"{status}: {words}"
    if not is_assumed:
        return words
    return _ASSUMED if words == "current" else f"{words}, {_ASSUMED}"


def caveat(item: Hit | Memory | Why) -> str:
    """The label, for places where a plain "current" goes without saying."""
    return "" if item.label == "current" else item.label


def dated_label(item: Hit | Memory) -> str:
    return ", ".join(filter(None, [f"{item.date:%Y-%m-%d}", caveat(item)]))


def status(item: Hit | Memory | Why) -> str:
    return styled(item.label, fg=_COLOURS.get(item.status.value, "red"))


def _unless_current(item: Hit | Memory) -> str | None:
    return status(item) if caveat(item) else None


def title_of(hit: Hit) -> str:
    title = hit.title or f"Memory {hit.id or ''}"
    return f"{title} › {hit.heading}" if hit.heading and hit.heading != hit.title else title


def marks(memory: Memory) -> str:
    return ", ".join([memory.kind, memory.layer, *(name for name in ("pinned", "private") if getattr(memory, name))])


def verdict(memory: Memory, other: Memory) -> str:
    if memory.id == other.superseded_by:
        return "It replaces"
    return "It is already replaced by" if memory.superseded_by == other.id else "It seems to contradict"


def who(event: Event) -> str:
    return f"{event.agent} (for {event.author})" if event.agent else event.author


def hits(found: list[Hit], *, explain: bool = False, reasons: bool = False) -> Iterator[str]:
    for hit in found:
        state = _unless_current(hit) if reasons else status(hit)
        yield row(
            styled(title_of(hit), bold=True),
            f"{hit.date:%Y-%m-%d}",
            state,
            styled(hit.place, fg="blue"),
            styled(hit.id) if hit.title and hit.id else None,
        )
        pieces = highlighted(hit.text, hit.terms)
        yield indented(
            "".join(styled(piece, fg="yellow", bold=True) if matches else styled(piece) for piece, matches in pieces)
        )
        if reasons:
            yield indented(styled(f"({hit.reason})", dim=True))
        if explain:
            shares = ", ".join(
                f"{name} {share:+.2f}" for name, share in sorted(hit.signals.items(), key=lambda each: -each[1])
            )
            yield indented(styled(f"score {hit.score:.2f}: {shares}", dim=True))
        yield ""


def memories(found: Iterable[Memory]) -> Iterator[str]:
    for memory in found:
        scope = styled(f"in {memory.scope}") if memory.scope else None
        yield row(styled(memory.id, bold=True), f"{memory.date:%Y-%m-%d}", status(memory), marks(memory), scope)
        yield indented(styled(memory.text))


def saved(memory: Memory) -> Iterator[str]:
    yield from memories([memory])
    yield indented(styled(memory.path, fg="blue"))
    for other in memory.conflicts:
        is_replaced = other.superseded_by == memory.id  # which the verdict says
        head = styled(f"{verdict(memory, other)} {other.id}:", fg="yellow")
        yield row(head, styled(other.text), None if is_replaced else _unless_current(other))
    if any(other.disputed_by or memory.disputed_by for other in memory.conflicts):
        yield "`vaultmem review` settles that."


def report(done: Report, *, if_nothing: str = "Nothing to do.") -> Iterator[str]:
    for change in done.changes:
        yield row(
            styled(change.action, bold=True),
            styled(change.id or change.path),
            styled(change.reason, dim=True) if change.reason else None,
        )
        if change.before:
            yield indented(styled(f"- {change.before}", fg="red"))
        if change.after:
            yield indented(styled(f"+ {change.after}", fg="green") if change.before else styled(change.after))
    yield from map(styled, done.notices)
    if done.commit:
        yield styled(f"Committed as {done.commit[:7]}.", dim=True)
    elif not (done.changes or done.notices):
        yield if_nothing


def diff(text: str) -> Iterator[str]:
    for line in text.split("\n"):
        yield styled(line, fg={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))


def findings(found: list[Finding]) -> Iterator[str]:
    for finding in found:
        yield row(
            styled(finding.id, bold=True),
            styled(finding.kind, fg="yellow"),
            styled(finding.reason),
            f"[{', '.join(finding.choices)}]" if finding.choices else None,
        )
        labels = ["older  ", "newer  "] if len(finding.memories) == 2 else [""] * len(finding.memories)
        for label, memory in zip(labels, finding.memories, strict=True):
            head = styled(f"{label}{memory.id}  {memory.date:%Y-%m-%d}", dim=True)
            state = None if finding.kind == memory.status else _unless_current(memory)  # the first line says it
            yield indented(row(head, styled(memory.text), state))
        yield ""


def facts(pairs: Iterable[tuple[str, object]]) -> Iterator[str]:
    """Labelled values in two columns, without the empty ones."""
    return (
        f"{styled(f'{label:14}', dim=True)}{row(styled(value))}"
        for label, value in pairs
        if value not in (None, "", [])
    )


def why(answer: Why) -> Iterator[str]:
    yield row(styled(answer.id, bold=True), status(answer))
    yield indented(styled(answer.text))
    yield from facts(grounds(answer))


def grounds(answer: Why) -> list[tuple[str, object]]:
    sources = [answer.source] if isinstance(answer.source, str) else answer.source or []
    others: list[tuple[str, Sequence[Memory | None]]] = [
        ("Replaced", answer.replaced),
        ("Replaced by", [answer.replaced_by]),
        ("Disputed by", answer.disputed_by),
    ]
    return [
        ("Kept because", answer.why),
        *(("Source", source) for source in sources),
        ("Saved", f"{answer.created:%Y-%m-%d}"),
        ("Confirmed", answer.confirmed and f"{answer.confirmed:%Y-%m-%d}"),
        ("Lifespan", f"{answer.layer}; {answer.lifespan}"),
        ("First said", answer.original),
        *((label, row(other.id, other.text, caveat(other))) for label, group in others for other in group if other),
    ]


def events(trail: list[Event]) -> Iterator[str]:
    for event in trail:
        subject = event.id or event.path
        yield row(
            styled(event.commit[:7], fg="yellow"),
            f"{event.time:%Y-%m-%d %H:%M}",
            styled(f"{event.action:9}", bold=True),
            subject and styled(subject),
            styled(who(event), dim=True),
        )
        if event.text:
            yield indented(styled(event.text))


def entity(card: Entity, most: int | None = 12) -> Iterator[str]:
    if card.candidates:
        yield styled(f"{card.name} could be:")
        yield from (indented(styled(name)) for name in card.candidates)
        return
    yield row(
        styled(card.name, bold=True),
        card.path and styled(card.path, fg="blue"),
        styled(f"also {', '.join(card.aliases)}", dim=True) if card.aliases else None,
    )
    if card.summary:
        yield indented(styled(card.summary.text))
        if caveat(card.summary):
            yield indented(status(card.summary))
    sections = {title: getattr(card, name) for name, title in SECTIONS.items()}
    for title, items in sections.items():
        yield from ["", styled(title, bold=True)] if items else []
        for hit in items[:most]:
            state = _unless_current(hit)
            yield indented(row(f"{hit.date:%Y-%m-%d}", styled(hit.brief), state, styled(hit.place, fg="blue")))
        if most and len(items) > most:
            yield indented(styled(f"and {len(items) - most} more, which --json lists", dim=True))
    if card.neighbours:
        yield from [
            "",
            styled("Neighbours", bold=True),
            indented(styled(", ".join(each.name for each in card.neighbours))),
        ]
    if not (card.path or any(sections.values())):
        yield "Nothing in the vault mentions it."


def _each(lines: Callable[[Any], Iterable[str]]) -> Callable[[list[Any]], Iterator[str]]:
    return lambda results: (line for result in results for line in (*lines(result), ""))


# By class name, since the classes import this module.
FORMS: dict[str, Callable[[list[Any]], Iterable[str]]] = {
    "Hit": hits,
    "Memory": lambda found: saved(found[0]) if len(found) == 1 else memories(found),
    "Finding": findings,
    "Event": events,
    "Entity": _each(lambda card: entity(card, most=None)),
    "Why": _each(why),
    "Report": _each(report),
    "Context": _each(lambda block: [styled(block.text or "Nothing bears on it.")]),
}
