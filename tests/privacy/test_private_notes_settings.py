"""Settings that are lost or unreadable never open what they hid."""

import json
import shutil

import pytest
from support import SAMPLE_VAULT, cli, commit_all, paths, write

from vaultmem import Vault, VaultError
from vaultmem.obsidian.install import connect
from vaultmem.settings import CONFIG

pytestmark = pytest.mark.usefixtures("no_model")

SETTINGS = 'format = 1\nprivate = ["Health"]\n'
LOSSES = {
    "empty": lambda root: write(root, {CONFIG: ""}),
    "comments": lambda root: write(root, {CONFIG: "\ufeff# mine\r\n\r\n"}),
    "file": lambda root: (root / CONFIG).unlink(),
    "folder": lambda root: shutil.rmtree(root / ".vaultmem"),
}


@pytest.fixture
def guarded(vault, root):
    write(root, {CONFIG: SETTINGS, "Health/Test.md": "The biopsy.", "Open.md": "A biopsy in a novel."})
    vault.remember("I keep bees.")
    commit_all(root)
    return vault


def for_agents(vault):
    return paths(vault.scoped("me").for_agent("helper").recall("biopsy"))


@pytest.mark.parametrize("loss", LOSSES)
def test_agents_get_nothing_until_init_has_restored_the_settings(guarded, root, loss, caplog):
    assert for_agents(guarded) == ["Open.md"]
    LOSSES[loss](root)
    assert for_agents(guarded) == for_agents(Vault(root)) == []
    assert "missing or empty" in caplog.text
    assert len(Vault(root).recall("biopsy")) == 2
    assert "vaultmem init" in Vault(root).status().problems[0]
    commit_all(root)
    assert "restored" in Vault.init(root).notices[0]
    assert for_agents(guarded) == ["Open.md"]


@pytest.mark.parametrize("command", [("connect", "cursor"), ("connect", "obsidian"), ("resume",)])
def test_connect_and_resume_restore_them_too(guarded, root, command):
    write(root, {CONFIG: ""})
    cli(root, *command)
    assert (root / CONFIG).read_text() == SETTINGS


def test_a_copy_without_dot_folders_is_refused_until_the_owner_decides(guarded, root, home):
    copy = root.with_name("copy")
    shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".*"))
    assert for_agents(Vault(copy)) == []
    for command in (["init"], ["connect", "cursor"], ["connect", "obsidian"], ["resume"], ["init"]):
        assert "--new-settings" in cli(copy, *command, code=1).stderr
    assert not (home / ".cursor").exists() and not (copy / CONFIG).exists()
    with pytest.raises(VaultError):
        Vault(copy).remember("The biopsy was fine.", source="Health/Test.md")
    assert "No folder is private now" in cli(copy, "init", "--new-settings").stdout
    assert len(for_agents(Vault(copy))) == 2


def test_a_folder_that_never_had_settings_needs_none(root):
    write(root, {"Open.md": "A biopsy.", "memory/my-database.md": "---\nlayer: long\n---\nI use Postgres."})
    Vault(root).remember("I keep bees.")
    assert for_agents(Vault(root)) == ["Open.md"]
    assert for_agents(Vault.init(root)) == ["Open.md"]
    shutil.copytree(SAMPLE_VAULT, root.with_name("sample"))
    assert Vault.init(root.with_name("sample")).scoped("me").memories()


@pytest.mark.parametrize("folder", [".obsidian", ".obsidian-mobile", ".config"])
@pytest.mark.parametrize(
    ("entry", "left"),
    [
        ("Therapy", {"Work/Therapy/c.md"}),
        ("therapy/", {"Therapy 2025/a.md", "Therapy.md", "Work/Therapy/c.md"}),
        ("Work/Th", {"Therapy 2025/a.md", "Therapy.md", "Therapy/b.md"}),
    ],
)
def test_obsidians_excluded_files_match_by_prefix(root, folder, entry, left):
    write(root, dict.fromkeys(["Therapy 2025/a.md", "Therapy.md", "Therapy/b.md", "Work/Therapy/c.md"], "A biopsy."))
    vault = Vault(root)
    assert len(vault.recall("biopsy")) == 4
    write(root, {f"{folder}/app.json": json.dumps({"userIgnoreFilters": [entry]})})
    assert set(paths(vault.recall("biopsy"))) == left


@pytest.mark.parametrize("typed", ["", '{"userIgnoreFilters": ["Ther', '{"userIgnoreFilters": ["/^(?!Work)/"]}'])
def test_while_obsidians_filters_cannot_be_read_agents_get_no_notes(vault, root, typed):
    memory = vault.remember("The biopsy novel is mine.")
    write(root, {"Therapy/a.md": "A biopsy.", "Therapy/b.md": "---\nlayer: long\n---\nA biopsy."})
    write(root, {".obsidian/app.json": typed})
    assert for_agents(vault) == paths(vault.scoped("me").memories()) == [memory.path]
    assert len(vault.recall("biopsy")) == 3
    assert "app.json" in next(check for check in vault.doctor() if check.name == "settings").problems[0]
    write(root, {".obsidian/app.json": "{}"})
    assert len(for_agents(vault)) == 3


def test_the_plugin_goes_into_the_settings_folder_that_is_in_use(vault, root):
    write(root, {".obsidian-work/app.json": "{}"})
    connect(root, False)
    assert (root / ".obsidian-work/plugins/vaultmem/main.js").exists() and not (root / ".obsidian").exists()
    assert vault.memories() == []
