"""What the name of a memory's file tells: that we gave it, or that it is a copy's."""

import posixpath
import re

from vaultmem.memory.model import FOLDER, id_from
from vaultmem.notes.copies import is_sync_copy, possible_originals, without_copy_ending
from vaultmem.notes.links import file_title
from vaultmem.notes.paths import slug
from vaultmem.text.words import digest

OUR_ID = "[a-z][a-z0-9]{7}"


def path_for(folder: str, id: str, text: str, *, is_private: bool) -> str:
    """A private memory goes by its id alone, since file names show in places where its words must not."""
    words = "" if is_private else slug(text)
    return posixpath.join(folder, f"{words}-{id}.md" if words else f"{id}.md")


def is_named_by_us(path: str, id: str) -> bool:
    return path.endswith((f"-{id}.md", f"/{id}.md")) and len(id) == 8


def id_of_path(path: str) -> str:
    """The id that a memory typed by hand is given."""
    return id_from(digest(path))


def is_named_as_copy(path: str, id: str | None) -> bool:
    """Whether a memory's file is a copy, whatever has become of the original."""
    if is_sync_copy(path):
        return True
    if not id:
        return False
    top = path.partition("/")[0]
    if is_named_by_us(path, id):
        if top != FOLDER and FOLDER in without_copy_ending(top):
            return True
        if " " not in path:
            return False
    originals = possible_originals(path)
    if any(id == id_of_path(original) or is_named_by_us(original, id) for original in originals):
        return True
    # Our names end in the id, so whatever follows it was added by another program.
    is_extended = re.fullmatch(rf"(?:\S*-)?{re.escape(id)}[\W_].*", file_title(path))
    return top == FOLDER and bool(is_extended and re.fullmatch(OUR_ID, id)) and not is_named_by_us(path, id)
