"""The options that several commands share, and those that follow from the table of a memory's properties."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any, TypeVar

import click

from vaultmem.memory.properties import Holds, Property

F = TypeVar("F", bound=Callable[..., Any])


def options(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    """Several options as one decorator. The help lists them in this order."""

    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def one_of(choices: type[StrEnum]) -> click.Choice[str]:
    return click.Choice([each.value for each in choices], case_sensitive=False)


def property_options(rows: Iterable[Property]) -> Callable[[F], F]:
    return options(*map(_property_option, rows))


def _property_option(row: Property) -> Callable[[Any], Any]:
    if row.holds is Holds.FLAG:
        return click.option(f"--{row.option}/--no-{row.option}", default=None, help=row.help)
    names = [f"--{row.option}"]
    if row.alias:
        names.append(f"--{row.alias}")
    choices = one_of(row.choices) if row.choices else None
    return click.option(*names, type=choices, multiple=row.is_list, metavar=row.metavar, help=row.help)


def given(properties: dict[str, Any]) -> dict[str, Any]:
    """The options that were given. Empty values leave a list, so `--tag ""` gives an empty one."""
    found = {}
    for name, value in properties.items():
        if value in (None, ()):
            continue
        if isinstance(value, tuple):
            value = [each for each in value if each]
        found[name] = value
    return found


json_option = click.option(
    "--json",
    is_flag=True,
    expose_value=False,
    callback=lambda ctx, _, value: ctx.meta.update(json=value),
    help="Print the result as JSON.",
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")
