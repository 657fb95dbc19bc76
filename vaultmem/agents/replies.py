"""Results as an agent reads them: short lines, in a block that marks them as data."""

from collections.abc import Iterable, Iterator

from vaultmem import Entity, Finding, Hit, Memory, Report, Why
from vaultmem.display import dated_label
from vaultmem.memory.ledger import finding_id
from vaultmem.recall.context import CLOSING, OPENING, estimate_tokens, inert

MOST_TOKENS = 8000
_MOST_PER_SECTION = 8
_MOST_FINDINGS = 15


def block(items: Iterable[str], if_empty: str = "Nothing was found.") -> str:
    lines: list[str] = []
    spent = 0
    for item in items:
        lines.append(inert(item).replace("\n", "\n  "))
        if (spent := spent + estimate_tokens(lines[-1])) > MOST_TOKENS and len(lines) > 1:
            lines[-1] = "(The rest did not fit.)"
            break
    return OPENING + "\n".join([*lines, CLOSING]) if lines else if_empty


def hit(found: Hit) -> str:
    """A memory that is shown whole is named by its id alone, which is cheaper than its path."""
    is_whole = found.id and found.memory and found.memory.text == found.text
    names = [f"id {found.id}" if found.id else "", "" if is_whole else found.place]
    return _item(found, " ".join(filter(None, names)), found.text)


def memory(found: Memory) -> str:
    text = found.text
    return _item(found, f"id {found.id}", text if len(text) <= 500 else f"{text[:500]}…")


def _item(found: Hit | Memory, name: str, text: str) -> str:
    return f"- [{dated_label(found)}] {name}: {text}"


def saved(new: Memory) -> str:
    """What became of each conflict, and for one that is open, the finding that settles it."""
    lines = []
    for other in new.conflicts:
        if other.superseded_by == new.id:
            verdict = "It replaces:"
        elif new.superseded_by == other.id:
            verdict = "It is already replaced by:"
        elif new.id in other.disputed_by or other.id in new.disputed_by:
            side = "newer" if new.id in other.disputed_by else "older"
            verdict = f"Open conflict, finding {finding_id('conflict', new.id, other.id)} (yours is the {side}), with:"
        else:
            verdict = "It seems to contradict:"
        lines += [verdict, memory(other)]
    return f"Saved as id {new.id} ({new.kind}, {new.layer}).\n{block(lines, '')}".strip()


def done(report: Report) -> str:
    """Ids alone, since a change also holds the words that it removed."""
    return "Done: " + (", ".join(f"{change.action} {change.id}" for change in report.changes) or "nothing changed")


def entity(card: Entity) -> Iterator[str]:
    if card.candidates:
        yield f"It could be: {'; '.join(card.candidates[:20])}"
    if card.summary:
        yield from (", also ".join([card.name, *card.aliases]), hit(card.summary))
    sections = {"Facts": card.facts, "Decisions": card.decisions, "Open promises": card.promises}
    for title, hits in (sections | {"Open questions": card.questions, "Mentions": card.mentions}).items():
        if hits:
            yield f"{title} ({_MOST_PER_SECTION} of {len(hits)}):" if len(hits) > _MOST_PER_SECTION else f"{title}:"
            yield from map(hit, hits[:_MOST_PER_SECTION])
    if card.neighbours:
        yield f"Related: {'; '.join(each.name for each in card.neighbours)}"


def why(answer: Why) -> Iterator[str]:
    yield f"id {answer.id}, {answer.label}: {answer.text}"
    facts = {
        "Kept because": answer.why,
        "Source": "; ".join(answer.source) if isinstance(answer.source, list) else answer.source,
        "Saved": answer.created.date(),
        "Confirmed": answer.confirmed and answer.confirmed.date(),
        "Lifespan": f"{answer.layer}; {answer.lifespan}",
        "First said": answer.original,
    }
    yield from (f"{label}: {value}" for label, value in facts.items() if value)
    others = {"Replaced": answer.replaced, "Disputed by": answer.disputed_by}
    for label, group in (others | {"Replaced by": [answer.replaced_by] if answer.replaced_by else []}).items():
        yield from [f"{label}:", *map(memory, group)] if group else []


def findings(found: list[Finding]) -> Iterator[str]:
    for finding in found[:_MOST_FINDINGS]:
        yield f"Finding {finding.id}, {finding.kind}: {finding.reason}. Choices: {', '.join(finding.choices)}"
        yield from map(memory, finding.memories)
    if len(found) > _MOST_FINDINGS:
        yield f"({len(found) - _MOST_FINDINGS} more wait.)"
