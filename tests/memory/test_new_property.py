"""A property that is added in its three places is screened, searched, repeated and merged with no further change."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import vaultmem

# For each file: some text in it, and what to put before that.
ADDITIONS = {
    "memory/properties.py": {
        '    Property("said",': (
            '    Property("mood", Holds.TEXT, "A mood.", SetBy.REMEMBER, searched=Searched.ALWAYS),\n'
            '    Property("crew", Holds.LIST, "Who came.", SetBy.REMEMBER),\n'
        )
    },
    "memory/model.py": {
        "    pinned: bool = False\n": "    mood: str | None = None\n    crew: list[str] = field(default_factory=list)\n"
    },
    "vault.py": {
        "        pinned: bool = False,\n": "        mood=None,\n        crew=None,\n",
        '            "pinned": pinned,\n': '            "mood": mood,\n            "crew": crew,\n',
    },
}

USE = """
import sys
from vaultmem import Vault

vault = Vault.init(sys.argv[1])
agent = vault.for_agent("bot")
first = vault.remember("The mast is spruce.", mood="glad", crew=["Ana"])
again = vault.remember("The mast is spruce.", mood="proud %% envious %%", crew=["Bo %% late %%"])
assert (again.id, again.mood, again.crew) == (first.id, "proud %% envious %%", ["Ana", "Bo %% late %%"])

shown = agent.get(first.id)
assert (shown.mood, shown.crew) == ("proud", ["Ana", "Bo"])
assert [hit.id for hit in agent.recall("proud")] == [first.id]
assert not agent.recall("envious")

plain = vault.remember("The keel is oak.", crew=["Ana"])
other = vault.remember("Tea is at four.", mood="calm", crew=["Cy"])
vault.update(other.id, plain.text)
vault.dream()
merged = vault.get(other.id)
assert merged.id == vault.get(plain.id).id
assert (merged.mood, sorted(merged.crew)) == ("calm", ["Ana", "Cy"])
"""


def test_three_files_are_enough_for_a_new_property(no_model, tmp_path):
    package = tmp_path / "source/vaultmem"
    shutil.copytree(Path(vaultmem.__file__).parent, package)
    for name, additions in ADDITIONS.items():
        source = (package / name).read_text()
        for place, addition in additions.items():
            assert source.count(place) == 1
            source = source.replace(place, addition + place)
        (package / name).write_text(source)

    env = os.environ | {"PYTHONPATH": str(package.parent)}
    command = [sys.executable, "-c", USE, str(tmp_path / "new")]
    done = subprocess.run(command, cwd=package.parent, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
