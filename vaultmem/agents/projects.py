"""The name under which a project's memories are kept."""

import re
from pathlib import Path

from vaultmem.git.runner import Git
from vaultmem.text.words import digest, fold


def project_name(folder: Path) -> str:
    """The same in every clone, worktree and subfolder: from the git remote if there is one, else from the path."""
    folder = folder.expanduser().resolve()
    git = Git(folder)
    # A home folder that tracks dotfiles does not make one project of everything below it.
    if git.top and git.top != Path.home().resolve():
        shared = (git.folder / _text(git.folder / "commondir").strip()).resolve()
        if name := _as_name(_remote_path(_text(shared / "config"))):
            return name
        folder = shared.parent if shared.name == ".git" else git.top
    return f"{_as_name(folder.name) or 'project'}-{digest(str(folder)) % 16**6:06x}"


def _remote_path(config: str) -> str:
    """Such as "ana/sombra", without the host and any password. Running git would cost each prompt half its time."""
    urls = dict(re.findall(r'(?im)^[ \t]*\[remote "([^"\n]*)"\][^\[]*?^[ \t]*url[ \t]*=[ \t]*"?([^"\r\n]*)', config))
    url = urls.get("origin") or next(iter(urls.values()), "")
    return re.sub(r"^[\w+]+://[^/]*|^[^/]*:|\.git/*$", "", url.strip())


def _as_name(text: str) -> str:
    return "-".join(re.findall(r"\w+", fold(text)))[-80:]


def _text(file: Path) -> str:
    return file.read_text("utf-8", "replace") if file.is_file() else ""
