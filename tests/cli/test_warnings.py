"""A command gives each warning once."""

from support import cli

from vaultmem import Vault
from vaultmem.cli.repeats import each_warning_once
from vaultmem.errors import warn


def test_a_warning_that_arises_twice_is_printed_once_by_each_command(root, no_model, caplog):
    Vault.init(root)
    config = root / ".vaultmem/config.toml"
    config.write_text('private = ["diary"]\n')
    Vault(root).recall("tea")
    config.unlink()
    caplog.clear()
    Vault(root).recall("tea")
    warning = caplog.messages[0]
    assert caplog.messages.count(warning) > 1

    for _ in range(2):
        assert cli(root, "recall", "tea").stderr.count(warning) == 1


def test_other_warnings_pass_and_repeats_are_dropped_only_while_the_command_runs(caplog):
    with each_warning_once():
        warn("one")
        warn("two")
        warn("one")
    warn("one")
    assert caplog.messages == ["vaultmem: one", "vaultmem: two", "vaultmem: one"]
