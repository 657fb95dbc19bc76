"""The one recovery: what becomes of each entry that an interrupted operation left in the journal."""

from contextlib import suppress
from typing import TYPE_CHECKING

from vaultmem.errors import VaultError
from vaultmem.git.git_locks import remove_locks_since
from vaultmem.git.journal import Checkout, FileMoves, GitCommand, Journal, PendingWrite, PendingWrites, SyncCommand
from vaultmem.git.placing import move_into_place, remove_staged
from vaultmem.notes.files import FileWrite

if TYPE_CHECKING:
    from vaultmem.git.writer import Writer


def recover(writer: "Writer", *, has_history_lock: bool = False) -> None:
    """Call with the vault's lock held.

    Without the history lock, the entries of a sync or an erasure stay, since it may still be running. A purge and an
    unsent erasure always stay: they are slow, and end with the sync or erasure that makes up for them.
    """
    for unfinished in Journal(writer.git).unfinished():
        match unfinished.entry:
            case FileMoves(moves):
                move_into_place(writer.root, writer.read, moves)
            case GitCommand():
                remove_locks_since(writer.git, unfinished.began)
            case PendingWrites(writes):
                _save_as_steps(writer, writes)
            case SyncCommand() if has_history_lock:
                remove_locks_since(writer.git, unfinished.began)
            case Checkout() as checkout if has_history_lock:
                from vaultmem.git.checkout import take_back
                from vaultmem.git.history_writer import obstacle_to_moving

                if obstacle_to_moving(writer.git):
                    continue
                take_back(writer.git, checkout)
            case _:
                continue
        unfinished.end()
    remove_staged(writer.root)


def _save_as_steps(writer: "Writer", writes: list[PendingWrite]) -> None:
    """Each file goes with the first write that names it."""
    taken: set[str] = set()
    for write in writes:
        paths = sorted(set(write.paths) - taken)
        taken.update(paths)
        committed = writer.git.blobs([f"HEAD:{path}" for path in paths])
        changes = []
        for path, before in zip(paths, committed, strict=True):
            with suppress(VaultError):
                after = writer.read(path)
                if after != before:
                    changes.append(FileWrite(path, before, after))
        step = writer.steps.new(writer.clock().timestamp(), by_hook=False)
        step.add(changes, write.verb, write.lines, ())
