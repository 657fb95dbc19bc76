"""Two simulated years of one vault, checked against a plain record of what is true. SEEDS=50 runs more lives."""

import os
import random
import shutil
from datetime import datetime, timedelta

import pytest
from support import commit_all, contents, git, texts, write

from vaultmem import Vault

SCOPES = ["alice", "bob"]
PEOPLE = ["Noor", "Tomas", "Greta"]
ATTRIBUTES = {"lives in": ["Porto", "Ghent", "Leiden", "Cork"], "works at": ["Acme", "Globex", "Initech"]}
NOTES = {
    "Diary.md": "I am going to Rome in July.\r\n",
    "People/Noor.md": "---\ntags: friend\n---\nNoor lives in Oslo.\n",
}


class Life:
    def __init__(self, root, seed):
        self.root, self.chance, self.now = root, random.Random(seed), datetime(2026, 1, 1, 9)
        self.true = {}  # (scope, what it is about): the words that hold
        Vault.init(root, now=self.now)
        write(root, NOTES)
        commit_all(root)

    def day(self):
        self.now += timedelta(days=self.chance.randint(1, 24), minutes=self.chance.randint(0, 600))
        self.vault = Vault(self.root, now=self.now)
        self.scope = self.chance.choice(SCOPES)
        self.handle = self.vault.scoped(self.scope)
        acts = [self.state, self.state, self.replace, self.type_in, self.correct, self.edit, self.forget, self.regret]
        self.chance.choice([*acts, self.pass_by, self.dream])()

    def fact(self):
        person, attribute = self.chance.choice(PEOPLE), self.chance.choice(list(ATTRIBUTES))
        return (
            self.scope,
            f"{person} {attribute}",
        ), f"{person} {attribute} {self.chance.choice(ATTRIBUTES[attribute])}"

    def standing(self, key):
        return next((m for m in self.handle.memories() if m.holds and m.text == self.true.get(key)), None)

    def state(self):
        key, text = self.fact()
        self.handle.remember(text)
        self.true[key] = text

    def replace(self):
        key, text = self.fact()
        old = self.standing(key)
        self.handle.remember(text, supersedes=old and old.id)
        self.true[key] = text

    def type_in(self):
        key, text = self.fact()
        typed = f"---\nlayer: long\nscope: {self.scope}\ncreated: {self.now.isoformat()}\n---\n{text}\n"
        write(self.root, {f"memory/typed {self.now:%Y-%m-%d}.md": typed})
        self.true[key] = text
        self.dream()

    def correct(self):
        key, text = self.fact()
        if old := self.standing(key):
            self.true[key] = self.handle.update(old.id, text).text

    def edit(self):
        key, text = self.fact()
        if old := self.standing(key):
            file = self.root / old.path
            file.write_text(file.read_text().replace(old.text, text))
            self.true[key] = text
            if self.chance.random() < 0.5:
                file.rename(file.with_name(f"renamed {self.now:%Y-%m-%d}.md"))
                commit_all(self.root)

    def forget(self):
        key, _ = self.fact()
        if old := self.standing(key):
            self.handle.forget(old.id)
            del self.true[key]

    def regret(self):
        key, text = self.fact()
        if text != self.true.get(key):
            self.handle.remember(text)
            self.vault.undo()

    def pass_by(self):
        self.handle.remember("Sorting the photos", kind="working")
        self.handle.remember(self.chance.choice(["I am flying to Lima next week", "Went rowing"]), layer="medium")

    def dream(self):
        self.vault.dream()
        before = contents(self.root)
        shutil.rmtree(self.root / ".vaultmem/cache")
        assert Vault(self.root, now=self.now).dream().changes == []
        assert contents(self.root) == before

    def review(self):
        """Whatever is in doubt, the fact that holds is the one left standing."""
        while findings := self.vault.review(kind="conflict"):
            assert {(key[0], text) for key, text in self.true.items()} <= {
                (m.scope, m.text) for m in self.vault.memories() if m.holds
            }
            self.vault.resolve(findings[0].id, "newer")

    def check(self):
        for scope in SCOPES:
            handle = self.vault.scoped(scope)
            recalled = handle.recall(" ".join(PEOPLE), k=100, layer="long", kind="semantic")
            facts = [hit for hit in recalled if hit.text.startswith(tuple(PEOPLE))]
            assert sorted(texts(facts)) == sorted(text for (own, _), text in self.true.items() if own == scope)
            assert {hit.status for hit in facts} <= {"current", "stale"}
            assert {memory.scope for memory in handle.memories()} <= {scope}
        assert {path: (self.root / path).read_bytes().decode() for path in NOTES} == NOTES


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 1))))
def test_two_years(root, seed):
    life = Life(root, seed)
    while life.now < datetime(2028, 1, 1):
        life.day()
        life.review()
        life.check()
    assert git(root, "log", "--format=%H", "--", "memory/short") == ""
