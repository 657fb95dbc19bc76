"""The names that sync tools and file managers give to the copy of a file."""

import posixpath
import re

from vaultmem.text.words import fold

# In folded letters: Dropbox and Nextcloud write their word for a conflict in the user's language.
_CONFLICT = "conflict|konflikt|conflit|конфликт|конфлікт|冲突|衝突|競合|충돌"
_COPY = "copy|kopie|copie|copia|kopia|kopi|kopio|копия|копія|副本|拷貝|のコピー|コピー|복사본|사본"
_COPY_ENDINGS = (
    r"\.sync-conflict-.*",
    r"[ _]?[(\[][^()\[\]]*[)\]]",  # "x (1)", "x (Ana's conflicted copy 2026-01-05)"
    r" \d{1,3}",  # iCloud
    rf"(?i:(?: - | |_)?(?:{_COPY}|cópia))(?: \d+)?",
    r"-[A-Z][A-Za-z0-9 ’'-]*",  # OneDrive adds the computer's name
    r"[_.-]conflict.*",
)
_SYNC_COPY = r"\.sync-conflict-|conflicted copy|[_.-]conflict-\d{8}|\((?:case )?conflict(?: [0-9a-f]+)?\)"
_IN_BRACKETS = r"[(（\[]([^()]*)[)）\]]"


def is_sync_copy(path: str) -> bool:
    """Whether its name alone says that a sync tool left this file beside the one it could not merge."""
    name = path.lower()
    if "onfl" not in name and name.isascii():
        return False
    if re.search(_SYNC_COPY, name):
        return True
    remarks = [fold(remark) for remark in re.findall(_IN_BRACKETS, name)]
    return any(re.search(_CONFLICT, remark) and re.search(r"\d{4}-\d\d-\d\d", remark) for remark in remarks)


def without_copy_ending(name: str) -> list[str]:
    """The names of which this one, given without `.md`, may be a copy. "Plan 2" may also be a note of its own."""
    found = []
    for ending in _COPY_ENDINGS:
        match = re.search(f"(?:{ending})$", name)
        if match and match.start():
            found.append(name[: match.start()])
    if prefixed := re.fullmatch(rf"(?i)(?:{_COPY}|cópia)(?: \w{{2,3}})? (.+)", name):
        found.append(prefixed[1])
    return found


def possible_originals(path: str) -> list[str]:
    """The paths of which this one may be a copy, or the copy of a copy."""
    folder, file = posixpath.split(path)
    name, ending = posixpath.splitext(file)
    originals = without_copy_ending(name)
    names = list(originals)
    for original in originals:
        names += without_copy_ending(original)
    return [posixpath.join(folder, each + ending) for each in dict.fromkeys(names)]
