"""Fit when `context` speaks: a logistic regression over related and unrelated prompts, in vaults of many sizes."""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from make_vault import make_vault
from measure_memory import rows, unpack, write
from measure_recall import Case, documents, load, locomo, longmemeval

from vaultmem import Vault
from vaultmem.index.ranking import rank
from vaultmem.index.relevance import evidence
from vaultmem.recall.hits import View

# A group's name starts with "+" where context should speak. These count more than the others.
_SHARES = {
    "+LoCoMo": 5,
    "-LoCoMo, claims": 3,
    "-10,000 notes, claims": 4,
    "-sample notes": 3,
    "-3 notes": 2,
    "+3 memories": 2,
    "-3 memories": 3,
    "+30 memories": 2,
}


def trials(data: Path) -> Iterator[tuple[Case, bool, dict[str, list[str]]]]:
    """Each vault, whether 10,000 notes of prose are added to it, and its prompts by group."""
    chance = random.Random(0)
    prompts = rows(Path(__file__).parent / "data" / "prompts.tsv")
    facts, talk = [p for p in prompts if p["memory"]], [p["prompt"] for p in prompts if not p["memory"]]
    (science,) = documents(load(data / "scifact-dev.json.xz"))
    chats, histories = (
        list(locomo(load(data / "locomo-dev.json.xz"))),
        list(longmemeval(load(data / "longmemeval-s-dev.json.xz"))),
    )
    claims, abstracts = _asked(science), chance.sample(sorted(science.notes.values()), 30)
    personal = [text for case in histories for text in _asked(case)]
    for case in chats:
        unrelated = {"-LoCoMo, claims": chance.sample(claims, 80), "-LoCoMo, talk": talk, "-long texts": abstracts[:8]}
        yield case, False, {"+LoCoMo": _asked(case), **unrelated}
    for case in histories[:60]:
        yield case, False, {"+LongMemEval": _asked(case), "-LongMemEval, claims": chance.sample(claims, 2)}
    yield science, False, {"+SciFact": claims[:150], "-SciFact, personal": personal + talk}
    for language in ("en", "zh"):
        notes = unpack(data / "vaults" / f"garden-{language}.tar.xz")
        titles = [Path(path).stem for path in chance.sample(sorted(notes), 60)]
        yield Case(notes), False, {"+a few keywords": titles, "-gardens, talk": talk}
    sample = {
        path.name: path.read_text("utf-8")
        for path in (Path(__file__).parent.parent / "sample_vault").glob("[A-Z]*/*.md")
    }
    yield (
        Case(sample),
        False,
        {"-sample notes": talk + claims[:100], "+a few keywords": [Path(name).stem for name in sorted(sample)]},
    )
    for names in (chance.sample(sorted(sample), 3) for _ in range(5)):
        yield Case({name: sample[name] for name in names}), False, {"-3 notes": talk + chance.sample(claims, 40)}
    for at in range(0, len(facts), 3):
        own = facts[at : at + 3]
        yield (
            Case({f"{at}.md": fact["memory"] for at, fact in enumerate(own)}),
            False,
            {"+3 notes": [fact["prompt"] for fact in own]},
        )
    for own in [facts, *(facts[at : at + 3] for at in range(0, len(facts), 3))]:
        case, name = Case({f"{at}.md": _as_memory(fact) for at, fact in enumerate(own)}), f"{len(own)} memories"
        others = [fact["prompt"] for fact in facts if fact not in own] + talk + chance.sample(claims, 40)
        wordy = [" ".join([*chance.sample(talk, 3), fact["prompt"], chance.choice(claims)]) for fact in own]
        yield (
            case,
            False,
            {
                "+wordy prompts": wordy,
                f"+{name}": [fact["prompt"] for fact in own],
                f"-{name}": others,
                "-memories, long texts": abstracts[:3],
            },
        )
    keywords = [word for text in personal for word in text.strip("?").split()[-1:] if len(word) > 6]
    unrelated = {"-10,000 notes, claims": claims, "-10,000 notes, talk": talk, "-long texts": abstracts}
    related = {"+memories among 10,000 notes": [fact["prompt"] for fact in facts], "+a few keywords": keywords}
    yield Case({f"{at}.md": _as_memory(fact) for at, fact in enumerate(facts)}), True, related | unrelated


def fit_silence(data: Path) -> dict[str, float]:
    """Prints how often context speaks in each group, on prompts left out of the fit."""
    groups, found = [], []
    for case, is_large, prompts in trials(data):
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder), case.notes)
            if is_large:
                make_vault(data / "longmemeval-s-dev.json.xz", Path(folder), 10_000)
            vault = Vault(folder, now=case.now)
            view = View(vault.store, vault.viewer)
            for group, texts in prompts.items():
                rankings = (rank(view.snapshot, text, view.passages, view.time.date(), 60) for text in texts)
                found += [
                    ranking and evidence(ranking, "memories" in group or "wordy" in group) for ranking in rankings
                ]
                groups += [group] * len(texts)
    names = list(next(filter(None, found)))
    numbers = np.array([list(each.values()) if each else [0] * len(names) for each in found], float)
    is_related, folds = np.array([group[0] == "+" for group in groups]), np.arange(len(groups)) % 5
    shares = np.array([_SHARES.get(group, 1) / groups.count(group) for group in groups])

    def fit(shares: np.ndarray) -> np.ndarray:
        weights = np.zeros(len(names))
        for _ in range(30):
            chances = 1 / (1 + np.exp(-numbers @ weights))
            curvature = numbers.T * shares * chances * (1 - chances) @ numbers + 2e-3 * np.eye(len(names))
            weights -= np.linalg.solve(curvature, numbers.T @ (shares * (chances - is_related)) + 2e-3 * weights)
        return weights

    speaks = sum((folds == fold) * (numbers @ fit(shares * (folds != fold))) for fold in range(5)) > 0
    for group in sorted(set(groups)):
        print(f"{group:32} speaks {speaks[np.array(groups) == group].mean():.3f} of {groups.count(group)}")
    return dict(zip(names, fit(shares), strict=True))


def _as_memory(fact: dict[str, str]) -> str:
    return f"---\nlayer: long\n---\n{fact['memory']}"


def _asked(case: Case) -> list[str]:
    return [question.text for question in case.questions]
