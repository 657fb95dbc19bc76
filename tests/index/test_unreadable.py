"""Notes that cannot be read just now, and notes that are too large to be read at all."""

import builtins
import errno
import os
import subprocess
import sys

import pytest
from support import paths, texts, write

from vaultmem import Vault
from vaultmem.index import index

NOTE = "Trips/Crete.md"


@pytest.fixture
def failing(monkeypatch):
    """A set of endings of paths that fail to open. No event and no timestamp tells when one is taken out."""
    endings = set()

    def guarded(call):
        def opening(path, *arguments, **options):
            if isinstance(path, str) and path.endswith(tuple(endings)):
                raise OSError(errno.EIO, os.strerror(errno.EIO))
            return call(path, *arguments, **options)

        return opening

    for module, name in ((builtins, "open"), (os, "open"), (os, "scandir")):
        monkeypatch.setattr(module, name, guarded(getattr(module, name)))
    return endings


@pytest.mark.parametrize("process", ["cold", "warm", "watching"])
@pytest.mark.parametrize("what", [NOTE, "Trips/"])
def test_a_read_that_failed_is_tried_again(root, failing, caplog, monkeypatch, process, what):
    if process == "watching":
        monkeypatch.setattr(index, "WATCH_FROM", 1)
    write(root, {"Boat.md": "The boat is blue."})
    kept = Vault(root)

    def recall(query):
        return (Vault(root) if process == "cold" else kept).recall(query)

    for _ in range(4):
        recall("boat")
    write(root, {NOTE: "The ferry leaves from Piraeus."})
    failing.add(what)
    for _ in range(4):
        assert paths(recall("ferry Crete boat")) == ["Boat.md"]
    assert what in caplog.text
    assert "cannot be read" in caplog.text
    failing.clear()
    assert texts(recall("ferry")) == ["The ferry leaves from Piraeus."]
    assert kept.status().problems == []


def test_trying_again_writes_no_segment_and_warns_once(root, failing, caplog):
    write(root, {"Boat.md": "The boat is blue.", NOTE: "The ferry leaves from Piraeus."})
    failing.add(NOTE)
    vault = Vault(root)
    vault.recall("boat")
    segments = list(root.glob(".vaultmem/cache/*.segment"))
    assert [problem.split(":")[0] for problem in vault.status().problems] == [NOTE]
    assert list(root.glob(".vaultmem/cache/*.segment")) == segments
    assert caplog.text.count(NOTE) == 1


@pytest.mark.parametrize("what", [NOTE, "Trips/"])
def test_a_source_that_cannot_be_read_is_not_gone(vault, root, failing, what):
    write(root, {NOTE: "The ferry leaves from Piraeus."})
    id = vault.remember("The ferry leaves from Piraeus", source="[[Crete]]").id
    os.utime(root / NOTE)
    failing.add(what)
    for number in range(3):
        write(root, {"Boat.md": f"Berth {number}"})
        assert Vault(root).get(id).status == "current"
        assert Vault(root).review() == []


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
@pytest.mark.parametrize(
    "verb",
    [["recall", "boat"], ["context", "boat"], ["about", "Boat"], ["suggest", "Boat.md"], ["list"], ["review"]],
)
def test_a_huge_note_is_refused_without_being_read(root, no_model, verb):
    import resource

    write(root, {"Boat.md": "The boat is blue.", "Huge.md": ""})
    os.truncate(root / "Huge.md", 3 * 10**9)
    done = subprocess.run(
        [sys.executable, "-m", "vaultmem", "--vault", root, *verb],
        cwd=root,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9)),
    )
    assert done.returncode == 0, done.stderr
    assert "Huge.md: it is over 20 MB" in done.stderr
