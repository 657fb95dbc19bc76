"""Fit the ranker's one set of weights, and check it on conversations and questions left out of the fit.

python bench/fit.py ../shared/data            # print the figures
python bench/fit.py ../shared/data --write    # also replace vaultmem/index/weights.py
"""

import argparse
import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from fit_silence import fit_silence
from measure_memory import unpack, write
from measure_recall import Case, Place, Question, documents, load, locomo, longmemeval, score

import vaultmem.index.weights
from vaultmem import Vault
from vaultmem.index.ranking import BY_DESIGN, rank
from vaultmem.recall.hits import View

FOLDS = 5
SHRINKAGE = 2e-4
# The sets hold too few questions that turn on an exact word or on the newer of two statements to weigh these.
FIXED = {"keywords": 0.6, "newer": 0.8}
# Each set's share of the loss, and the figures to print for it.
SETS = {
    "LoCoMo": (1.0, ["turn_recall@5", "note_recall@5"]),
    "LoCoMo notes": (0.5, []),  # the same questions, where any passage of the right note will do
    "LongMemEval": (0.4, ["turn_recall@5"]),
    "SciFact": (1.0, ["note_ndcg@10"]),
    "titles": (0.1, ["note_ndcg@10"]),
}


class Example(NamedTuple):
    source: str
    fold: int
    question: Question
    places: list[Place]
    signals: dict[str, np.ndarray]


def titles(notes: dict[str, str]) -> Case:
    """Asked for its title, a note should come first."""
    paths = random.Random(0).sample(sorted(path for path in notes if "Templates/" not in path), 50)
    stated = {path: re.search(r'(?m)^title: *"?([^"\n]+)', notes[path]) for path in paths}
    return Case(notes, [Question(title[1] if title else Path(path).stem, {path}) for path, title in stated.items()])


def gather(data: Path) -> Iterator[Example]:
    gardens = [unpack(data / "vaults" / f"garden-{language}.tar.xz") for language in ("en", "zh")]
    cases = {
        "LoCoMo": list(locomo(load(data / "locomo-dev.json.xz"))),
        "LongMemEval": list(longmemeval(load(data / "longmemeval-s-dev.json.xz"))),
        "SciFact": list(documents(load(data / "scifact-dev.json.xz"))),
        "titles": [titles(notes) for notes in gardens],
    }
    for source, own in cases.items():
        for number, case in enumerate(own):
            with tempfile.TemporaryDirectory() as folder:
                write(Path(folder), case.notes)
                vault = Vault(folder, now=case.now)
                view = View(vault.store, vault.viewer)
                snapshot = view.snapshot
                for at, question in enumerate(case.questions):
                    if ranking := rank(snapshot, question.text, view.passages, view.time.date(), 100):
                        rows = ranking.candidates.rows
                        paths = map(snapshot.path, snapshot.note_of[rows].tolist())
                        places = list(zip(paths, snapshot["passage.line"][rows].tolist(), strict=True))
                        # A whole conversation is left out at a time.
                        fold = (number if len(own) >= FOLDS else at) % FOLDS
                        yield Example(source, fold, question, places, ranking.signals)
                        if source == "LoCoMo":
                            yield Example("LoCoMo notes", fold, replace(question, turns=set()), places, ranking.signals)


class Problem:
    """Each right answer should beat the wrong candidates of its question: a softmax loss, with one term per answer."""

    def __init__(self, examples: list[Example]) -> None:
        self.names = [name for name in examples[0].signals if name not in BY_DESIGN]
        shape = (len(examples), max(len(example.places) for example in examples))
        self.signals = np.zeros((*shape, len(self.names)))
        self.is_wrong = np.zeros(shape, bool)
        sizes = {source: sum(example.source == source for example in examples) for source in SETS}
        answers = []
        for at, (source, _, question, places, signals) in enumerate(examples):
            self.signals[at, : len(places)] = np.array([signals[name] for name in self.names], float).T
            found = places if question.turns else [path for path, _ in places]
            right = question.turns or question.notes
            self.is_wrong[at, : len(found)] = [each not in right for each in found]
            for answer in sorted(right.intersection(found)):
                is_it = np.array([each == answer for each in found] + [False] * (shape[1] - len(found)))
                answers.append((at, is_it, SETS[source][0] / sizes[source] / len(right)))
        self.owners, self.is_answer, self.shares = map(np.array, zip(*answers, strict=True))

    def fit(self, is_used: np.ndarray) -> np.ndarray:
        """Newton's method. The curvature is that of the softmax alone, which keeps each step safe."""
        signals, weights = self.signals[self.owners], np.array([FIXED.get(name, 0.0) for name in self.names])
        stiffness = np.array([1e9 if name in FIXED else 2 * SHRINKAGE for name in self.names])
        shares = self.shares * is_used[self.owners]
        for _ in range(30):
            odds = np.exp(signals @ weights)
            right = odds * self.is_answer * 3  # a right answer need only be among the first few
            every = right + odds * self.is_wrong[self.owners]
            right, every = (each / each.sum(axis=1, keepdims=True) for each in (right, every))
            slope = np.einsum("ac,acs->s", (every - right) * shares[:, None], signals) + 2 * SHRINKAGE * weights
            centred = signals - np.einsum("ac,acs->as", every, signals)[:, None]
            spread = (centred * np.sqrt(every * shares[:, None])[..., None]).reshape(-1, len(weights))
            weights -= 0.5 * np.linalg.solve(spread.T @ spread + np.diag(stiffness), slope)
        return weights


def figures(examples: list[Example], scores: np.ndarray) -> dict[str, float]:
    found = defaultdict(list)
    for example, own in zip(examples, scores, strict=True):
        order = np.argsort(-own[: len(example.places)], kind="stable")[:100]
        scored = score(example.question, [example.places[at] for at in order])
        for name in set(SETS[example.source][1]) & scored.keys():
            found[f"{example.source} {name}"].append(scored[name])
    return {name: float(np.mean(values)) for name, values in sorted(found.items())}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    examples = list(gather(arguments.data))
    problem, folds = Problem(examples), np.array([example.fold for example in examples])
    weights = problem.fit(folds >= 0)
    left_out = np.zeros(problem.is_wrong.shape)
    for fold in range(FOLDS):
        left_out[folds == fold] = problem.signals[folds == fold] @ problem.fit(folds != fold)
    fitted, checked = figures(examples, problem.signals @ weights), figures(examples, left_out)
    for name in fitted:
        print(f"{name:32} fitted {fitted[name]:.3f}  left out {checked[name]:.3f}")
    source = '"""Written by bench/fit.py."""\n'
    tables = {"WEIGHTS": dict(zip(problem.names, weights, strict=True)), "EVIDENCE": fit_silence(arguments.data)}
    for name, table in tables.items():
        source += f"\n{name} = {{\n" + "".join(f'    "{key}": {value:.2f},\n' for key, value in table.items()) + "}\n"
    if arguments.write:
        Path(vaultmem.index.weights.__file__).write_text(source)
