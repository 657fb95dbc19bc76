"""A passage's keyword score is the same whichever segment holds it, and is the one that bm25s gives."""

import random
from datetime import date

import bm25s
import numpy as np
import pytest
from support import write

from vaultmem import Vault
from vaultmem.arrays import Ragged, edges_of
from vaultmem.index import bm25
from vaultmem.index.inverting import inverted_columns
from vaultmem.index.keywords import keyword_scores
from vaultmem.index.query import understand
from vaultmem.index.segment import SMALL


def ragged(passages):
    return Ragged(np.concatenate(passages).astype(np.uint64), edges_of([len(passage) for passage in passages]))


@pytest.mark.parametrize("longest", [3, 40, 700])
def test_stored_and_scanned_passages_score_alike_to_the_last_bit(longest):
    rng = np.random.default_rng(longest)
    passages = [rng.zipf(1.3, rng.integers(longest + 1)) for _ in range(300)]
    terms = ragged(passages)
    columns = inverted_columns("passage", terms)
    lengths = terms.lengths[columns["inverted.passage.rows"].values]
    scanned = bm25.passage_strengths(columns["inverted.passage.counts"], lengths)
    assert np.array_equal(columns["inverted.passage.strengths"], scanned)


def test_passages_of_the_usual_mean_length_get_the_scores_of_plain_bm25s():
    rng = np.random.default_rng(0)
    passages = [rng.integers(30, size=length) for length in [10, 70, 25, 55] * 10]
    reference = bm25s.BM25(k1=1.2, b=0.75)
    reference.index([list(map(str, passage)) for passage in passages], show_progress=False)
    columns = inverted_columns("passage", ragged(passages))
    rows, edges = columns["inverted.passage.rows"]
    for term in range(30):
        span = slice(edges[term], edges[term + 1])
        scores = np.zeros(len(passages))
        scores[rows[span]] = columns["inverted.passage.strengths"][span] * bm25.idf(len(rows[span]), len(passages))
        assert np.allclose(scores, reference.get_scores([str(term)]))


def test_withheld_words_change_no_score_for_others_in_a_large_segment(tmp_path, no_model):
    rng = random.Random(0)
    words = ["anchor", "ballast", "canvas", "dinghy", "estuary", "fathom", "galley", "harbour"]
    log = "\n\n".join(" ".join(rng.choices(words, k=rng.randint(2, 30))) for _ in range(SMALL))
    scores = []
    for name, aside in {"short": "keel", "long": "anchor keel\n\n" * 500}.items():
        write(tmp_path / name, {"Log.md": log, "Aside.md": f"An anchor.\n\n%% {aside} %%"})
        snapshot = Vault(tmp_path / name).store.refresh().for_others
        query = understand(snapshot, "anchor galley", snapshot.live_passages, date(2026, 1, 1))
        scores.append(keyword_scores(snapshot, query).passages[snapshot.live_passages].tolist())
    assert any(scores[0])
    assert scores[0] == scores[1]
