"""Input that would not fit in memory is refused in one line."""

import os
import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")


def run_capped(root, *arguments, stdin=subprocess.DEVNULL):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1500 * 10**6,) * 2)

    command = [sys.executable, "-m", "vaultmem", "--vault", str(root), *map(str, arguments)]
    env = os.environ | {"VAULTMEM_MODEL": "none", "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run(command, stdin=stdin, capture_output=True, text=True, env=env, preexec_fn=cap)


@pytest.fixture
def huge(vault, root):
    with (root / "Huge.md").open("wb") as file:
        file.truncate(3 * 10**9)
    return root / "Huge.md"


@pytest.mark.parametrize("command", ["suggest", "capture", "import"])
def test_a_huge_file_is_refused(root, huge, command):
    done = run_capped(root, command, huge)
    assert done.returncode == 1 and "over the limit" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("command", ["suggest", "capture", "recall", "context", "about", "remember"])
def test_huge_standard_input_is_refused(root, huge, command):
    with huge.open("rb") as file:
        done = run_capped(root, command, "-", stdin=file)
    assert done.returncode == 1 and "Standard input is over the limit" in done.stderr


@pytest.mark.parametrize(
    ("command", "text"), [("suggest", "Huge plans"), ("capture", '[{"role": "user", "content": "I live in Porto."}]')]
)
def test_a_huge_note_in_the_vault_is_only_named(root, huge, tmp_path, command, text):
    (tmp_path / "input").write_text(text)
    done = run_capped(root, command, tmp_path / "input")
    assert done.returncode == 0 and "Huge.md: it is over 20 MB" in done.stderr
