"""Adds vaultmem to a client's settings and takes it out again, leaving the rest of them as they are."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit
import webencodings

from vaultmem.agents.hooks import EVENTS, READING_EVENTS
from vaultmem.errors import VaultError
from vaultmem.notes.paths import replace_file
from vaultmem.settings import user_folder
from vaultmem.setup.doctor import Check

_CLIENTS = ("claude-code", "claude-desktop", "cursor", "codex")
_NAME = "vaultmem"
_HOOK_MODULE = "vaultmem.agents.hooks"
# A client starts its servers with few variables, and without these the server would index with another model.
_PASSED_ON = ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "VAULTMEM_MODEL")


class Grant(NamedTuple):
    """What a client is given."""

    vault: Path
    scope: str
    read_only: bool = False


class Connection(NamedTuple):
    client: str
    file: Path
    command: list[str]
    problem: str | None  # why the command cannot run


def connect(client: str, project: Path | None, grant: Grant | None) -> list[str]:
    """Without a grant, disconnect. Nothing is written unless every file can be read. Gives a line for each file."""
    files = [_Settings(path) for path in _files(client, project)]
    with files[0].understood():
        _set_server(files[0], grant and _server(client, project, grant))
    for hooks in files[1:]:
        with hooks.understood():
            _set_hooks(hooks.data, grant)
    if project and grant:
        projects = _Settings(_projects_file())
        projects.data[str(project)] = True
        projects.save()
    lines = []
    for file, part in zip(files, ("the MCP server", "the hooks"), strict=False):
        done, needless = (f"Wrote {part} to", "Already set up in") if grant else (f"Removed {part} from", "Not in")
        lines.append(f"{done if file.save() else needless} {file.path}")
    return lines


def connections() -> list[Connection]:
    """Every command of ours in a client's settings, for the user or for a project that was connected."""
    found = []
    for project in (None, *map(Path, _Settings(_projects_file()).data)):
        for client in _CLIENTS:
            for path in () if project and client == "claude-desktop" else _files(client, project):
                try:
                    found += [Connection(client, path, each, _problem(each)) for each in _commands(_Settings(path))]
                except VaultError as error:
                    found.append(Connection(client, path, [], str(error)))
    return found


def check_connections() -> Check:
    found = connections()
    problems = (f"{each.file}: {each.problem}" for each in found if each.problem)
    names = ", ".join(dict.fromkeys(each.client for each in found))
    return Check("agents", names or "none is connected", list(dict.fromkeys(problems)))


def _files(client: str, project: Path | None) -> list[Path]:
    """The file for the server and then, for Claude Code, the one for the hooks."""
    home, variable = Path.home(), os.environ.get
    match client:
        case "claude-code" if project:
            return [project / ".mcp.json", project / ".claude/settings.local.json"]
        case "claude-code":
            moved = variable("CLAUDE_CONFIG_DIR")
            return [Path(moved or home, ".claude.json"), Path(moved or home / ".claude", "settings.json")]
        case "cursor":
            return [(project or home) / ".cursor/mcp.json"]
        case "codex":
            return [Path(project / ".codex" if project else variable("CODEX_HOME") or home / ".codex", "config.toml")]
    if project:
        raise VaultError(f"{client} has no settings for one project. Leave out --project, or give --scope.")
    folders = {"darwin": home / "Library/Application Support", "win32": variable("APPDATA")}
    return [Path(folders.get(sys.platform) or user_folder("config").parent, "Claude/claude_desktop_config.json")]


def _projects_file() -> Path:
    return user_folder("config") / "connected-projects.json"


def _server(client: str, project: Path | None, grant: Grant) -> dict[str, Any]:
    # -P keeps a project's own json.py from being imported.
    arguments = ["-P", "-m", "vaultmem", "--vault", str(grant.vault), "mcp", "--scope", grant.scope]
    if project or client == "claude-code":  # which starts its servers in the project's folder
        arguments += ["--project", str(project or ".")]
    variables = {name: os.environ[name] for name in _PASSED_ON if os.environ.get(name)}
    return {"command": sys.executable, "args": arguments + ["--read-only"] * grant.read_only, "env": variables}


def _set_server(settings: "_Settings", server: dict[str, Any] | None) -> None:
    """What the user added to our entry stays."""
    servers = settings.data.get(settings.servers_key, {})
    if server:
        own = servers.get(_NAME, {})
        server["env"] = {**own.get("env", {}), **server["env"]}
        changed = {key: value for key, value in server.items() if value and value != own.get(key)}
        if own:
            own.update(changed)
        else:
            settings.data.setdefault(settings.servers_key, {})[_NAME] = changed
    elif _NAME in servers:
        del servers[_NAME]
        if not servers:
            del settings.data[settings.servers_key]


def _set_hooks(data: dict[str, Any], grant: Grant | None) -> None:
    hooks = data.get("hooks", {})
    before = deepcopy(hooks)
    for event, (_, seconds) in EVENTS.items():
        groups, wanted = hooks.get(event, []), []
        if grant and (event in READING_EVENTS or not grant.read_only):
            # Exit code 2 would erase the user's prompt, even if it came from a broken installation.
            command = shlex.join([sys.executable, "-P", "-m", _HOOK_MODULE, str(grant.vault), grant.scope])
            wanted = [{"type": "command", "command": f"{command} || exit 0", "timeout": seconds}]
        if [hook for group in groups for hook in group.get("hooks", []) if _is_ours(hook)] == wanted:
            continue
        for group in [group for group in groups if any(map(_is_ours, group.get("hooks", [])))]:
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
            if not group["hooks"]:
                groups.remove(group)
        hooks[event] = groups + [{"hooks": wanted}] * len(wanted)
        if not hooks[event]:
            del hooks[event]
    if hooks:
        data["hooks"] = hooks
    elif before:
        del data["hooks"]


def _is_ours(hook: dict[str, Any]) -> bool:
    return f" -m {_HOOK_MODULE} " in hook.get("command", "")


def _commands(settings: "_Settings") -> list[list[str]]:
    with settings.understood():
        server = settings.data.get(settings.servers_key, {}).get(_NAME)
        groups = (group for event in EVENTS for group in settings.data.get("hooks", {}).get(event, []))
        hooks = {hook["command"] for group in groups for hook in group.get("hooks", []) if _is_ours(hook)}
        return [*([[server["command"], *server.get("args", [])]] if server else []), *map(shlex.split, sorted(hooks))]


def _problem(command: list[str]) -> str | None:
    vaults = [vault for before, vault in pairwise(command) if before in ("--vault", _HOOK_MODULE)]
    gone = [path for path in vaults if not Path(path).is_dir()] if shutil.which(command[0]) else command
    return f"{gone[0]} is gone. Run `vaultmem connect` again." if gone else None


class _Settings:
    """A JSON or TOML file of another program's."""

    def __init__(self, path: Path) -> None:
        self.path, self._is_toml = path, path.suffix == ".toml"
        self.servers_key = "mcp_servers" if self._is_toml else "mcpServers"
        with self.understood():
            text = webencodings.decode(path.read_bytes(), "utf-8", "strict")[0] if path.exists() else ""
            self.data: dict[str, Any] = tomlkit.parse(text) if self._is_toml else json.loads(text.strip() or "{}")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._original = self._text()

    @contextmanager
    def understood(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, RecursionError, tomlkit.exceptions.TOMLKitError) as error:
            raise VaultError(f"{self.path} cannot be read ({error}), and is left as it is. Mend it first.") from error
        except (AttributeError, KeyError, TypeError) as error:
            raise VaultError(f"{self.path} has an unexpected shape, and is left as it is. Mend it first.") from error

    def save(self) -> bool:
        """Whether anything had changed. A link is followed, and a file that is left empty is deleted."""
        if (text := self._text()) == self._original:
            return False
        # After dotted keys, tomlkit writes a new table where it would swallow the keys that follow.
        if self._is_toml and tomlkit.parse(text).unwrap() != self.data:
            raise VaultError(f"{self.path} is left as it is. First write its servers as [mcp_servers.NAME] tables.")
        file = self.path.resolve()
        mask = os.umask(0o077)  # these files hold other programs' keys
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            mode = file.stat().st_mode if file.exists() else 0o600
            replace_file(file, text.encode(errors="backslashreplace"))
            file.chmod(mode)
            if text.strip() in ("", "{}") and not self.path.is_symlink():
                file.unlink()
        except OSError as error:
            raise VaultError(f"{self.path} cannot be written ({error.strerror}). Check its permissions.") from error
        finally:
            os.umask(mask)
        return True

    def _text(self) -> str:
        text = tomlkit.dumps(self.data) if self._is_toml else json.dumps(self.data, indent=2, ensure_ascii=False) + "\n"
        return text.replace("\r\n", "\n").replace("\n", self._newline)
