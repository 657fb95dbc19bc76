"""What the git hooks run. It starts twice for every commit, so it loads neither click nor more than it needs."""

import sys

from vaultmem.errors import VaultError, printable
from vaultmem.process import run_briefly

REFUSED = 77  # the one exit code for which the scripts stop git


def main() -> None:
    run_briefly(lambda: sys.exit(_run(*sys.argv[1:])))


def say(line: str) -> None:
    one_line = " ".join(line.split())
    print(printable(f"vaultmem: {one_line}"), file=sys.stderr)


def _run(hook: str = "", *arguments: str) -> int:
    """Runs a hook, and gives the exit code."""
    try:
        from vaultmem.hooks.events import HOOKS
        from vaultmem.hooks.repository import Repository
        from vaultmem.sync.driver import renew_driver

        if hook not in HOOKS:
            say(f"name a hook: {', '.join(HOOKS)}.")
            return 2
        repository = Repository()
        renew_driver(repository.git.root)
        may_go_on = HOOKS[hook](repository, *arguments)
        return REFUSED if may_go_on is False else 0
    except Exception as error:  # a fault of ours never stops a commit
        cause = error if isinstance(error, VaultError | OSError) else type(error).__name__
        say(f"{hook} was cut short: {cause}")
        return 0
