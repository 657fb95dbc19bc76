"""The dashboard's formulas, run by a small reader of Bases expressions, must agree with the library."""

import ast
import operator
import random
import re
from datetime import datetime, timedelta

import pytest
import yaml
from support import write

from vaultmem import Vault
from vaultmem.obsidian.install import connect
from vaultmem.setup.obsidian import DASHBOARD

NOW = datetime(2026, 8, 2, 12)
# All that the reader knows, besides if(), is on the pages "Bases syntax" and "Functions" of Obsidian's help.
FUNCTIONS = {
    "contains": operator.contains,
    "date": datetime.fromisoformat,
    "inFolder": lambda file, folder: file["path"].startswith(f"{folder}/"),
    "isEmpty": operator.not_,
    "list": lambda value: value if isinstance(value, list) else [value],
    "lower": str.lower,
    "now": lambda: NOW,
    "replace": str.replace,
    "slice": lambda text, start, end: text[start:end],
    "startsWith": str.startswith,
    "toString": lambda value: value.isoformat() if isinstance(value, datetime) else str(value),
    "trim": str.strip,
}
COMPARISONS = {ast.Eq: operator.eq, ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt}
AS_PYTHON = {"&&": " and ", "||": " or ", "!": " not ", "if(": "if_("}


class Row:
    def __init__(self, base, root, file, this=None):
        front = re.match(r"(?s)---\n(.*?\n)---", file.read_text("utf-8"))
        self.base, self.note = base, yaml.safe_load(front[1].replace(": {{", ": ")) if front else {}
        facts = {"path": file.relative_to(root).as_posix(), "name": file.name, "ctime": NOW}
        self.names = {"file": facts, "this": this, "true": True, "false": False}

    def __call__(self, expression):
        python = re.sub(r'"[^"]*"|&&|\|\||!|if\(', lambda token: AS_PYTHON.get(token[0], token[0]), expression)
        return self.value(ast.parse(f"({python})", mode="eval").body)

    def value(self, node):
        match node:
            case ast.Constant(value):
                return value
            case ast.List(items):
                return [self.value(item) for item in items]
            case ast.Name(name):
                return self.names[name]
            case ast.Attribute(ast.Name("formula"), name):
                return self(self.base["formulas"][name])
            case ast.Attribute(ast.Name("note"), name):
                return self.note.get(name)
            case ast.Attribute(ast.Name("file"), name):
                return self.names["file"][name]
            case ast.Call(ast.Name("if_"), [condition, then, *otherwise]):
                return next(map(self.value, [then] if self.value(condition) else otherwise), None)
            case ast.Call(ast.Name(name), arguments):
                return FUNCTIONS[name](*map(self.value, arguments))
            case ast.Call(ast.Attribute(subject, name), arguments):
                return FUNCTIONS[name](*map(self.value, [subject, *arguments]))
            case ast.BoolOp(kind, parts):
                return (all if isinstance(kind, ast.And) else any)([self.value(part) for part in parts])
            case ast.UnaryOp(ast.Not(), part):
                return not self.value(part)
            case ast.Compare(left, [kind], [right]):
                return COMPARISONS[type(kind)](self.value(left), self.value(right))
            case ast.BinOp(left, ast.Add() | ast.Sub() as kind, ast.Constant(length)):
                hours = int(length[:-1]) * {"h": 1, "d": 24}[length[-1]]
                return self.value(left) + timedelta(hours=hours if isinstance(kind, ast.Add) else -hours)
        raise AssertionError(f"not known to be Bases syntax: {ast.unparse(node)}")


def table(root, name, this=None):
    """{path: {column: value}} of one view."""
    base = yaml.safe_load((root / DASHBOARD).read_text("utf-8"))
    [view] = [view for view in base["views"] if view["name"] == name]
    assert base.keys() <= {"filters", "formulas", "properties", "views"}
    assert view.keys() <= {"type", "name", "filters", "groupBy", "order", "sort"}
    rows = (Row(base, root, file, this) for file in root.rglob("*.md"))
    rows = [row for row in rows if all(map(row, base["filters"]["and"] + view["filters"]["and"]))]
    columns = [*view["order"], *(each["property"] for each in [*view["sort"], view.get("groupBy")] if each)]
    return {row("file.path"): {column: row(column) for column in columns} for row in rows}


def random_memory(chance, number):
    def when(*days):
        moment = NOW + timedelta(days=chance.choice(days), hours=chance.choice([-5, 5]))
        return chance.choice([moment.date(), moment, moment.astimezone(), f"{moment:%Y-%m-%dT%H:%M}"])

    properties = {"layer": chance.choice(["short", "medium", "long", "Long "]), "created": when(-400, -100, -15, -2)}
    optional = {
        "confirmed": when(-200, -1, 0),
        "valid_from": when(-50, -3),
        "valid_until": when(-9, 0, 5, 40),
        "expires": when(-9, 0, 5, 40),
        "superseded_by": "other",
        "disputed_by": chance.choice([[], ["other"]]),
        "stale": "its code changed",
        **{name: chance.random() < 0.5 for name in ("pinned", "proposed", "forgotten")},
    }
    properties |= {name: value for name, value in optional.items() if chance.random() < 0.15}
    properties |= {"id": f"m{number}"} if chance.random() < 0.9 else {}
    properties |= {"kind": "semantic"} if chance.random() < 0.8 else {}
    return f"---\n{yaml.safe_dump(properties)}---\nFact {number}."


@pytest.mark.parametrize("seed", range(2))
def test_statuses_and_ends_are_the_librarys(root, seed):
    chance = random.Random(seed)
    write(root, {f"Facts/{number}.md": random_memory(chance, number) for number in range(100)})
    write(root, {".vaultmem/config.toml": "medium_days = 20\nstale_days = 90\nshort_hours = 60"})
    write(root, {".obsidian/templates.json": '{"folder": "It\'s: #1 Vorlägen"}'})
    connect(root, False)
    memories = Vault(root, now=NOW).memories()
    holding = [memory for memory in memories if memory.holds]
    ends = {memory.path: memory.ends.replace(tzinfo=None) for memory in holding if memory.ends}
    soon = {path: end for path, end in ends.items() if end < NOW + timedelta(days=14)}

    statuses = {path: row["formula.status"] for path, row in table(root, "By layer").items()}
    assert statuses == {memory.path: memory.status for memory in holding}
    assert {path: row["formula.ends"] for path, row in table(root, "Ending soon").items()} == soon != {}
    for view, status in (("Superseded", "superseded"), ("Unconfirmed for long", "stale")):
        assert table(root, view).keys() == {memory.path for memory in memories if memory.status == status} != set()


def test_a_medium_memory_about_a_later_day_is_shown_until_a_dream_archives_it(root):
    front = "---\nid: {}\nlayer: medium\ncreated: 2026-05-01\n---\n"
    write(
        root,
        {"memory/a.md": front.format("a") + "The fair is on 2026-09-01.", "memory/b.md": front.format("b") + "Tea"},
    )
    connect(root, False)
    Vault(root, now=NOW).dream()
    assert list(table(root, "By layer")) == ["memory/a.md"]


def test_memories_are_listed_by_whom_they_are_about(sample, root):
    connect(root, False)
    about = {memory.path: memory.about for memory in sample.memories() if memory.holds and memory.about}
    assert {path: row["note.about"] for path, row in table(root, "By person or project").items()} == about
    assert sample.get("v2r68zvp").path in table(root, "About this note", "[[Priya Nandakumar]]")
    assert not table(root, "About this note", "[[Nobody]]")
