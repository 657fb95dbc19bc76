"""Each kind of write, cut short by a kill at a random point or by a disk that is really full.

A scenario has rounds. `prepare` makes work for `run`, `assert_unharmed` holds wherever that stopped, and `finish` does
what a person would do next, with no repair by hand. ROUGH=5 in the environment makes each test five times as long.
"""

import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest
from devices import connect, everything, settle
from support import contents, finish, fork, git, texts, write

from vaultmem import Vault, VaultError
from vaultmem.chats import importing

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]
ROUGH = int(os.environ.get("ROUGH", "1"))
PAGE = 4096


class Scenario:
    """`vault` is the one that suffers. It has a remote and a second device, `other`, which lie on another disk."""

    def __init__(self, root):
        self.folder, self.rng, self.round = root.parent, random.Random(type(self).__name__), 0
        (self.other,) = connect(self.folder, 1)
        self.vault = Vault.init(root, from_url=str(self.folder / "remote.git"))
        if shutil.which("setsid"):  # a server does not die with its client
            git(root, "config", "remote.origin.receivepack", "setsid --wait git-receive-pack")
        self.acknowledged = {self.vault.remember("Zoë keeps bees").text}

    def prepare(self):
        self.round += 1

    def assert_unharmed(self):
        assert texts(Vault(self.vault.path).recall("bees", 1)) == ["Zoë keeps bees"]
        assert self.acknowledged <= set(texts(Vault(self.vault.path).memories()))

    def finish(self):
        memory = self.vault.remember(f"Round {self.round} was played")
        self.acknowledged.add(memory.text)
        assert self.vault.is_committed(memory.id)
        assert self.vault.status().problems == []
        assert git(self.vault.path, "status", "--porcelain") == ""
        assert not list((self.vault.path / ".git").rglob("*.lock"))


class Dream(Scenario):
    def prepare(self):
        super().prepare()
        ids = [f"e{self.round}{letter}" for letter in "abc"]
        ended = "---\nid: {0}\nlayer: medium\ncreated: 2020-01-01\n---\nErrand {0} is done.\n"
        write(self.vault.path, {f"memory/{id}.md": ended.format(id) for id in ids})
        self.acknowledged |= {f"Errand {id} is done." for id in ids}

    def run(self):
        Vault(self.vault.path).dream()

    def finish(self):
        self.run()
        assert len(list(self.vault.path.glob("memory/archive/*.md"))) == 3 * self.round
        super().finish()


class Index(Dream):
    def run(self):
        Vault(self.vault.path).index(rebuild=True)

    def finish(self):
        self.vault.dream()
        super().finish()


class Import(Scenario):
    CHATS = 6

    def prepare(self):
        super().prepare()
        self.export = self.folder / f"export{self.round}.json"
        self.export.write_text(json.dumps([self._chat(at) for at in range(self.CHATS)]))

    def _chat(self, at):
        id, turns = self.round * 100 + at, {"human": "Remember that I bought {} stamps.", "assistant": "Nice."}
        messages = [{"uuid": f"{id}{role}", "sender": role, "text": text.format(id)} for role, text in turns.items()]
        return {"uuid": f"c{id}", "created_at": f"2024-03-0{at + 1}T10:00:00Z", "chat_messages": messages}

    def run(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(importing, "RECENT_CHATS", 2)  # so that the others are saved as they stream by
            Vault(self.vault.path).import_chats(self.export)

    def assert_unharmed(self):
        super().assert_unharmed()
        for note in self.vault.path.glob("chats/*"):
            assert re.search(
                r"\n\*\*user:\*\* Remember that I bought \d+ stamps\.\n\n\*\*assistant:\*\* Nice\.\n\Z",
                note.read_text(),
            )

    def finish(self):
        self.run()
        assert len(list(self.vault.path.glob("chats/*"))) == self.CHATS * self.round
        newest = [f"I bought {round * 100 + at} stamps." for round in range(1, self.round + 1) for at in (4, 5)]
        assert sorted(texts(self.vault.memories(status="proposed"))) == sorted(newest)
        super().finish()


class Sync(Scenario):
    FILES = 20

    def prepare(self):
        super().prepare()
        self.text = f"round {self.round}\n"
        write(self.other.path, {f"many/{self.round + at}.md": self.text for at in range(self.FILES)})
        (self.other.path / f"many/{self.round - 1}.md").unlink(missing_ok=True)
        self.other.sync()
        write(self.vault.path, {f"own {self.round}.md": "mine\n"})

    def run(self):
        Vault(self.vault.path).sync()

    def assert_unharmed(self):
        super().assert_unharmed()
        assert (self.vault.path / f"own {self.round}.md").read_text() == "mine\n"
        assert {file.read_text() for file in self.vault.path.glob("many/*")} <= {self.text, f"round {self.round - 1}\n"}

    def finish(self):
        self.acknowledged.add(self.vault.remember(f"Crate {self.round} is stowed").text)
        settle([self.vault, self.other])
        assert contents(self.other.path) == contents(self.vault.path)
        assert [file.read_text() for file in self.other.path.glob("many/*")] == [self.text] * self.FILES
        assert (self.other.path / f"own {self.round}.md").exists()
        assert not self.other.review(kind="clash")
        super().finish()


class Erase(Scenario):
    def __init__(self, root):
        super().__init__(root)
        write(root, {"Draft.md": "committed\n"})
        self.vault.sync()
        write(root, {"Draft.md": "stashed\n"})
        git(root, "stash")

    def prepare(self):
        super().prepare()
        self.word, self.day = f"qz{self.round:06}", f"Day {self.round}.md"
        memory = self.vault.remember(f"Label {self.word}")
        self.what = {"id": memory.id} if self.round % 2 else {"text": self.word}
        write(self.vault.path, {self.day: "Kept.\n" if self.round % 2 else f"Kept.\nLabel {self.word}\n"})
        self.vault.sync(), self.other.sync()
        write(self.vault.path, {"Draft.md": f"unsaved {self.round}\n"})

    def run(self):
        Vault(self.vault.path).erase(**self.what)

    def assert_unharmed(self):
        super().assert_unharmed()
        assert Vault(self.vault.path).recall("unsaved")
        assert re.fullmatch(r"Kept\.\n(Label (qz\d{6}|X{8})\n)?", (self.vault.path / self.day).read_text())

    def finish(self):
        root = self.vault.path
        if self.rng.random() < 0.5:
            self.vault.sync()
        self.run()
        assert (root / "Draft.md").read_text() == f"unsaved {self.round}\n"
        assert git(root, "show", "stash:Draft.md") == "stashed"
        assert len(git(root, "stash", "list").splitlines()) == 1
        settle([self.vault, self.other])
        assert self.word.encode() not in everything(root) + everything(self.other.path)
        assert (self.other.path / self.day).read_text().startswith("Kept.\n")
        super().finish()


def named(value):
    return value.__name__.lower() if isinstance(value, type) else None


@pytest.mark.parametrize(("kind", "wanted"), [(Import, 40), (Sync, 25), (Erase, 15)], ids=named)
def test_a_kill_loses_nothing_and_the_next_run_finishes_the_work(no_model, root, kind, wanted):
    """With the 120 of remember, dream and index in test_reliability.py, these make 200 kills."""
    scenario, kills = kind(root), 0
    scenario.prepare()
    began = time.monotonic()
    scenario.run()  # which imports all that a forked child needs
    length, rng = time.monotonic() - began, scenario.rng
    scenario.finish()
    while kills < wanted * ROUGH:
        scenario.prepare()
        for _ in range(3):  # the later ones strike a run that is recovering
            child = fork(scenario.run)
            time.sleep(rng.uniform(0, length))
            rng.choice([os.kill, os.killpg])(child, signal.SIGKILL)  # alone, or with its gits
            ending = finish(child)
            assert ending in (0, -signal.SIGKILL)
            scenario.assert_unharmed()
            length *= 1.05 if ending else 0.85
            if not ending:
                break
            kills += 1
        scenario.finish()
    git(root, "fsck", "--strict", "--no-dangling")


@pytest.fixture
def small_disk(root):
    mount = ["mount", "-t", "tmpfs", "-osize=16m", "none", root]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a small disk cannot be mounted here")
    yield root
    subprocess.run(["umount", "--lazy", root], check=True)


def is_refused_with(free_pages, scenario):
    root = scenario.vault.path
    with open(root / ".git/objects/filler", "wb") as filler:  # where no verb reads it
        os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(root).free - free_pages * PAGE)
    try:
        scenario.run()
        return False
    except VaultError as error:
        assert "\n" not in str(error)
        assert re.search("(?i)space|disk", str(error)), error
        return True
    finally:
        scenario.assert_unharmed()
        (root / ".git/objects/filler").unlink()


@pytest.mark.parametrize(
    ("kind", "most_pages", "wanted"), [(Dream, 8, 50), (Import, 14, 50), (Sync, 45, 60), (Erase, 70, 40)], ids=named
)
def test_a_full_disk_loses_nothing_and_the_next_run_finishes_the_work(no_model, small_disk, kind, most_pages, wanted):
    """Only runs that fail for want of space count, and they make 200. Remember's are in test_reliability.py."""
    scenario, refusals = kind(small_disk), 0
    while refusals < wanted * ROUGH:
        assert scenario.round < wanted * ROUGH, "the disk is never too full"
        scenario.prepare()
        for free_pages in sorted(scenario.rng.sample(range(most_pages), 8)):
            if not is_refused_with(free_pages, scenario):
                break
            refusals += 1
        scenario.finish()
    git(small_disk, "fsck", "--strict", "--no-dangling")


def test_the_index_does_without_a_full_disk(no_model, small_disk):
    scenario = Index(small_disk)
    for free_pages in range(10):
        scenario.prepare()
        assert not is_refused_with(free_pages, scenario)
        scenario.finish()
