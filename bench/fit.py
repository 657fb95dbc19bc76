"""Fit the ranker's one set of weights, and check it on conversations and questions left out of the fit.

python bench/fit.py DATA            # print the figures
python bench/fit.py DATA --write    # also replace vaultmem/index/weights.py
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from fit_silence import fit_silence, view_of
from measure_memory import unpack
from measure_recall import Case, Place, Question, documents, load, locomo, longmemeval, score

import vaultmem.index.weights
from vaultmem.index.ranking import BY_DESIGN, rank

FOLDS = 5
SHRINKAGE = 2e-4
# The sets hold too few questions that turn on an exact word or on the newer of two statements to weigh these.
FIXED = {"keywords": 0.6, "newer": 0.8}
# Each set's share of the loss. "LoCoMo notes" has the same questions, where any passage of the right note will do.
SHARES = {"LoCoMo": 1.0, "LoCoMo notes": 0.5, "LongMemEval": 0.4, "SciFact": 1.0, "titles": 0.1}
PRINTED = {
    "LoCoMo": ["turn_recall@5", "note_recall@5"],
    "LongMemEval": ["turn_recall@5"],
    "SciFact": ["note_ndcg@10"],
    "titles": ["note_ndcg@10"],
}
TITLE_PROPERTY = re.compile(r'(?m)^title: *"?([^"\n]+)')


class Example(NamedTuple):
    """A question, with the place and the signals of each of its candidates."""

    dataset: str
    fold: int
    question: Question
    places: list[Place]
    signals: dict[str, np.ndarray]


def titles(notes: dict[str, str]) -> Case:
    """A case in which each question is the title of a note, which should come first."""
    paths = sorted(path for path in notes if "Templates/" not in path)
    questions = []
    for path in random.Random(0).sample(paths, 50):
        stated = TITLE_PROPERTY.search(notes[path])
        title = stated[1] if stated else Path(path).stem
        questions.append(Question(title, {path}))
    return Case(notes, questions)


def gather(data: Path) -> Iterator[Example]:
    gardens = [unpack(data / "vaults" / f"garden-{language}.tar.xz") for language in ("en", "zh")]
    datasets = {
        "LoCoMo": list(locomo(load(data / "locomo-dev.json.xz"))),
        "LongMemEval": list(longmemeval(load(data / "longmemeval-s-dev.json.xz"))),
        "SciFact": list(documents(load(data / "scifact-dev.json.xz"))),
        "titles": [titles(notes) for notes in gardens],
    }
    for dataset, cases in datasets.items():
        for number, case in enumerate(cases):
            for example in examples_of(dataset, case):
                if len(cases) >= FOLDS:  # a whole conversation is left out at a time
                    example = example._replace(fold=number % FOLDS)
                yield example
                if dataset == "LoCoMo":
                    yield example._replace(dataset="LoCoMo notes", question=replace(example.question, turns=set()))


def examples_of(dataset: str, case: Case) -> Iterator[Example]:
    with view_of(case) as view:
        snapshot = view.snapshot
        for number, question in enumerate(case.questions):
            ranking = rank(snapshot, question.text, view.passages, view.time.date(), 100)
            if ranking:
                paths = map(snapshot.path, ranking.candidates.notes.tolist())
                lines = snapshot["passage.line"][ranking.candidates.rows].tolist()
                places = list(zip(paths, lines, strict=True))
                yield Example(dataset, number % FOLDS, question, places, ranking.signals)


class Problem:
    """Each right answer should beat the wrong candidates of its question: a softmax loss, with one term per answer."""

    def __init__(self, examples: list[Example]) -> None:
        self.names = [name for name in examples[0].signals if name not in BY_DESIGN]
        width = max(len(example.places) for example in examples)
        # By example and candidate. Examples with fewer candidates are padded.
        self.signals = np.zeros((len(examples), width, len(self.names)))
        self.is_wrong = np.zeros((len(examples), width), bool)
        # By answer: its example, the candidates that give it, and its share of the loss.
        example_numbers = []
        answer_masks = []
        shares = []

        sizes = Counter(example.dataset for example in examples)
        for number, example in enumerate(examples):
            found, right = found_and_right(example)
            self.signals[number, : len(found)] = np.array([example.signals[name] for name in self.names], float).T
            self.is_wrong[number, : len(found)] = [each not in right for each in found]
            for answer in sorted(right.intersection(found)):
                gives_answer = np.zeros(width, bool)
                gives_answer[: len(found)] = [each == answer for each in found]
                example_numbers.append(number)
                answer_masks.append(gives_answer)
                shares.append(SHARES[example.dataset] / sizes[example.dataset] / len(right))
        self.example_of = np.array(example_numbers)
        self.is_answer = np.array(answer_masks)
        self.shares = np.array(shares)

    def fit(self, is_used: np.ndarray) -> np.ndarray:
        """The weights for some examples, by Newton's method. The softmax's curvature alone keeps each step safe."""
        signals = self.signals[self.example_of]
        is_wrong = self.is_wrong[self.example_of]
        shares = np.where(is_used[self.example_of], self.shares, 0)[:, None]
        weights = np.array([FIXED.get(name, 0.0) for name in self.names])
        stiffness = np.array([1e9 if name in FIXED else 2 * SHRINKAGE for name in self.names])
        for _ in range(30):
            odds = np.exp(signals @ weights)
            right_odds = np.where(self.is_answer, 3 * odds, 0)  # a right answer need only be among the first few
            wrong_odds = np.where(is_wrong, odds, 0)
            wanted = as_chances(right_odds)
            predicted = as_chances(right_odds + wrong_odds)
            # In each einsum, a is the answer, c the candidate and s the signal.
            slope = np.einsum("ac,acs->s", (predicted - wanted) * shares, signals) + 2 * SHRINKAGE * weights
            centred = signals - np.einsum("ac,acs->as", predicted, signals)[:, None]
            spread = (centred * np.sqrt(predicted * shares)[..., None]).reshape(-1, len(weights))
            curvature = spread.T @ spread + np.diag(stiffness)
            weights -= 0.5 * np.linalg.solve(curvature, slope)
        return weights


def found_and_right(example: Example) -> tuple[list, set]:
    """The candidates and the right answers: as turns where the question names some, and else as notes."""
    if example.question.turns:
        return example.places, example.question.turns
    return [path for path, _ in example.places], example.question.notes


def as_chances(odds: np.ndarray) -> np.ndarray:
    return odds / odds.sum(axis=1, keepdims=True)


def figures(examples: list[Example], scores: np.ndarray) -> dict[str, float]:
    """The mean of each printed measure, if candidates are ranked by these scores."""
    values = defaultdict(list)
    for example, own_scores in zip(examples, scores, strict=True):
        order = np.argsort(-own_scores[: len(example.places)], kind="stable")[:100]
        measures = score(example.question, [example.places[position] for position in order])
        for name in PRINTED.get(example.dataset, []):
            if name in measures:
                values[f"{example.dataset} {name}"].append(measures[name])
    return {name: float(np.mean(values[name])) for name in sorted(values)}


def fit_ranking(data: Path) -> dict[str, float]:
    """The weight of each signal. Prints the figures, both as fitted and on what was left out of the fit."""
    examples = list(gather(data))
    problem = Problem(examples)
    weights = problem.fit(np.ones(len(examples), bool))
    folds = np.array([example.fold for example in examples])
    left_out_scores = np.zeros(problem.is_wrong.shape)
    for fold in range(FOLDS):
        is_left_out = folds == fold
        left_out_scores[is_left_out] = problem.signals[is_left_out] @ problem.fit(~is_left_out)

    fitted = figures(examples, problem.signals @ weights)
    left_out = figures(examples, left_out_scores)
    for name in fitted:
        print(f"{name:32} fitted {fitted[name]:.3f}  left out {left_out[name]:.3f}")
    return dict(zip(problem.names, weights, strict=True))


def as_module(tables: dict[str, dict[str, float]]) -> str:
    lines = ['"""Written by bench/fit.py."""']
    for name, table in tables.items():
        lines += ["", f"{name} = {{"]
        lines += [f'    "{key}": {value:.2f},' for key, value in table.items()]
        lines.append("}")
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    tables = {"WEIGHTS": fit_ranking(arguments.data), "EVIDENCE": fit_silence(arguments.data)}
    if arguments.write:
        Path(vaultmem.index.weights.__file__).write_text(as_module(tables))


if __name__ == "__main__":
    main()
