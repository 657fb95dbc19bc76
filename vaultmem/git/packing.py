"""The slow half of a purge, which reads the whole history. It only adds a pack, so others may write meanwhile."""

from typing import NamedTuple

from vaultmem.git.refs import Refs
from vaultmem.git.runner import Git, one_per_line


class Packed(NamedTuple):
    """Packs that hold all that some refs reach."""

    tips: set[str]
    names: list[str]


def pack_history(git: Git) -> Packed:
    tips = set(Refs(git).targets.values())
    return Packed(tips, _pack(git, sorted(tips)))


def pack_rest(git: Git, packed: Packed) -> list[str]:
    """The names of packs with what was committed since, and what is staged."""
    tips = set(Refs(git).targets.values())
    revisions = [*sorted(tips), *(f"^{tip}" for tip in packed.tips)]
    return _pack(git, revisions, "--indexed-objects")


def _pack(git: Git, revisions: list[str], *options: str) -> list[str]:
    prefix = str((git.folder / "objects/pack/pack").absolute())
    options = ("--revs", "--quiet", "--non-empty", "--delta-base-offset", *options)
    return git.text("pack-objects", *options, prefix, stdin=one_per_line(revisions)).split()
