"""How erasure grows with history: the oldest of N memories, each with a commit of its own, on two devices.

python bench/erasing.py 300 3000
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import median

from vaultmem import Vault
from vaultmem.locks import locked

RUNS = 3
WORDS = "amber birch cedar delta ember fjord grove heron inlet jasper kelp larch marsh nettle otter pine".split()  # noqa: SIM905


def git(folder: Path, *arguments: object) -> None:
    subprocess.run(["git", *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def build(folder: Path, size: int) -> str:
    """Two devices and their remote. Gives the id of the oldest memory."""
    rng = random.Random(size)
    folder.mkdir()
    git(folder, "init", "--bare", "--initial-branch=main", "remote.git")
    vault = Vault.init(folder / "first")
    ids = [vault.remember(f"Crate {number} holds {' '.join(rng.sample(WORDS, 4))}").id for number in range(size)]
    git(vault.path, "remote", "add", "origin", "../remote.git")
    vault.sync()
    Vault.init(folder / "second", from_url=str(folder / "remote.git"))
    git(folder / "second", "remote", "set-url", "origin", "../remote.git")
    return ids[0]


def timed(root: Path, *arguments: str) -> tuple[float, float]:
    """The seconds that a command takes, and the longest that another writer had to wait meanwhile."""
    waits = [0.0]
    done = threading.Event()

    def keep_asking() -> None:
        while not done.wait(0.02):
            asked = time.perf_counter()
            with locked(root / ".vaultmem/local/lock"):
                waits.append(time.perf_counter() - asked)

    writer = threading.Thread(target=keep_asking)
    writer.start()
    began = time.perf_counter()
    try:
        command = [sys.executable, "-m", "vaultmem", "--vault", str(root), *arguments, "--yes"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - began, max(waits)
    finally:
        done.set()
        writer.join()


def measure(folder: Path, size: int) -> dict[str, tuple[float, float]]:
    oldest = build(folder / f"built{size}", size)
    runs: dict[str, list[tuple[float, float]]] = {"erase": [], "sync after it": [], "sync of the other device": []}
    for _ in range(RUNS):
        copy = Path(shutil.copytree(folder / f"built{size}", folder / "copy"))
        for device in ("first", "second"):
            Vault(copy / device).dream()
        runs["erase"].append(timed(copy / "first", "erase", oldest))
        runs["sync after it"].append(timed(copy / "first", "sync"))
        runs["sync of the other device"].append(timed(copy / "second", "sync"))
        shutil.rmtree(copy)
    return {step: (median(each[0] for each in own), median(each[1] for each in own)) for step, own in runs.items()}


def main() -> None:
    small, large = map(int, sys.argv[1:] or (300, 3000))
    os.environ["VAULTMEM_MODEL"] = "none"  # the crates are not to be judged against each other
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Bench", f"GIT_{role}_EMAIL": "bench@example.org"}
    with tempfile.TemporaryDirectory() as folder:
        few, many = measure(Path(folder), small), measure(Path(folder), large)
    print(f"| | {small:,} | {large:,} | Times | Longest wait of a writer at {large:,} |\n|---|--:|--:|--:|--:|")
    for step, (seconds, wait) in many.items():
        print(f"| {step} | {few[step][0]:.2f} s | {seconds:.2f} s | {seconds / few[step][0]:.1f} | {wait:.2f} s |")


if __name__ == "__main__":
    main()
