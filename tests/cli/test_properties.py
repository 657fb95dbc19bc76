"""The table of properties is true of the library, and the command line follows from it."""

import inspect
from dataclasses import fields

import pytest
from support import cli, cli_json

from vaultmem import Memory, Vault
from vaultmem.memory.properties import SET_BY_REMEMBER, SETTABLE, Holds

# For each kind of value: one as it is typed, and as `--json` then gives it.
EXAMPLES = {
    Holds.TEXT: ("Ana said so", "Ana said so"),
    Holds.NUMBER: ("3", 3),
    Holds.TIME: ("2031-03-14T09:30+00:00", "2031-03-14T09:30:00+00:00"),
    Holds.SCOPE: ("me/boat", "me/boat"),
    Holds.SOURCE: ("a call", "a call"),
    Holds.LIST: ("oar", ["oar"]),
    Holds.LINKS: ("Ana Reis", ["[[Ana Reis]]"]),
    Holds.TAGS: ("#boat", ["boat"]),
}


def example(row):
    """The words of the option, and the value that they set."""
    if row.holds is Holds.FLAG:
        return [f"--{row.option}"], True
    if row.choices:
        value = list(row.choices)[1].value
        return [f"--{row.option}", value.upper()], value
    typed, value = EXAMPLES[row.holds]
    return [f"--{row.option}", typed], value


def test_the_library_has_a_field_and_an_argument_for_each_row():
    arguments = inspect.signature(Vault.remember).parameters.keys() - {"self", "text", "supersedes"}
    assert arguments == {row.name for row in SET_BY_REMEMBER}
    assert SETTABLE.keys() <= {each.name for each in fields(Memory)}


@pytest.mark.parametrize(("verb", "rows"), [("remember", SET_BY_REMEMBER), ("update", SETTABLE.values())])
def test_every_property_is_set_by_its_option_and_read_back(verb, rows, no_model, vault, root):
    subject = "The mast is spruce." if verb == "remember" else vault.remember("The mast is spruce.").id
    options = [word for row in rows for word in example(row)[0]]
    id = cli_json(root, verb, subject, *options)["id"]
    found = cli_json(root, "get", id)
    assert {row.name: found[row.name] for row in rows} == {row.name: example(row)[1] for row in rows}


def test_help_loads_none_of_the_rules():
    imported = cli(None, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "vaultmem.memory.properties" in imported
    assert not {"vaultmem.memory.model", "vaultmem.settings", "numpy"} & set(imported)
