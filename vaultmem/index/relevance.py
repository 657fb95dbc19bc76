"""Whether what was found bears on a prompt enough to be offered unasked. The best of a bad lot does not."""

import math

import numpy as np

from vaultmem.arrays import Array
from vaultmem.index.background import chance
from vaultmem.index.query import Query
from vaultmem.index.ranking import Ranking
from vaultmem.index.signals import Candidates
from vaultmem.index.weights import EVIDENCE, WEIGHTS
from vaultmem.text.words import STOP_WORDS, stem

MARGIN = 4.5  # how far below the best score a passage may lie
_LEADERS = 5
_PLEASANTRIES = """
    afternoon agree ahead alright amazing anything anyway appreciate awesome bad bye cheers continue cool course day
    dear everything evening excellent exactly fine funny glad go good goodbye goodnight great haha happy hear hello
    help hey hi hm hmm hope isn joke later let lol look lot lovely make maybe meet mind morning never new nice night
    no nope not nothing now oh ok okay oops perfect please proceed really right say see sense something soon sorry
    sound stop sure talk tell thank thanks thing think today tomorrow try understood ve wait weather weekend welcome
    well wonderful work worry wow yeah yep yes one two three
    好 你好 您好 您 谢 谢谢 谢你 好的 再 见 再见 早 早上 上 上好 晚 安 晚安 嗯
"""
_SMALL_TALK = frozenset(map(stem, _PLEASANTRIES.split()))
_ORDERS = frozenset(
    {"add", "change", "commit", "fix", "make", "redo", "remove", "rewrite", "run", "try", "undo", "update"}
)


def relevant(ranking: Ranking) -> Array:
    """The candidates that earn a place in a prompt, best first; often none."""
    candidates, order = ranking.candidates, ranking.order
    # A turn can answer in other words than it was asked in. Anything else must show a word of its own.
    has_word = _firm(candidates, candidates.matches[0]) @ _weights(candidates.query) > 0.3
    stands = has_word | (candidates.snapshot["passage.speaker"][candidates.rows] > 0)
    # A note that bears the query as its title leads by far, and must not push the rest out.
    untitled = ranking.scores - sum(WEIGHTS[name] * ranking.signals[name] for name in ("title", "whole title"))
    earned = np.zeros(len(stands), bool)
    for are_memories in (True, False):
        found, own = evidence(ranking, are_memories), candidates.is_memory == are_memories
        if found and sum(EVIDENCE[name] * value for name, value in found.items()) > 0:
            earned |= own & stands & (ranking.scores >= untitled[own].max() - MARGIN)
    chosen: Array = order[earned[order]]
    return chosen


def evidence(ranking: Ranking, are_memories: bool) -> dict[str, float] | None:
    """Numbers that mean the same in any vault and under any model. None for small talk, or if no word matches.

    Memories and notes are judged apart: one word shared with one of thirty memories says more than with 10,000 notes.
    """
    candidates, order = ranking.candidates, ranking.order
    snapshot, query, weights = candidates.snapshot, candidates.query, _weights(candidates.query)
    leaders = order[candidates.is_memory[order] == are_memories][:_LEADERS]
    matched = _firm(candidates, candidates.matches[0][leaders]) @ weights
    if not (weights.any() and len(leaders)) or not (matched.any() or (query.speakers and not are_memories)):
        return None
    memories = len(snapshot.notes_with("memory"))
    size = math.log((memories if are_memories else snapshot.statistics["passage"][0] - memories) + 3) / 5
    covered = float((_firm(candidates, candidates.window[leaders]) @ weights).max() / weights.sum())
    lengths = snapshot["passage.length"][candidates.rows[leaders]]
    is_order = not _ORDERS.isdisjoint(query.words[:3]) or query.says("please", "this", "it", "again", "can you")
    return {
        "always": 1,
        "matched": min(float(matched.max()), 1),
        "density": min(float((matched / np.sqrt(lengths + 4)).max()), 0.8),
        "query length": size * math.log1p(weights.sum()),
        "among notes": not are_memories,
        "names a speaker": bool(query.speakers and not are_memories) * math.sqrt(covered),
        "vault size": size,
        "known words": size * float(weights[[term.is_known for term in query.terms]].sum() / weights.sum()),
        "covered": covered,
        "short order": size * (is_order and len(query.terms) <= 5),  # as "fix it", about something that is at hand
    }


def _weights(query: Query) -> Array:
    """Small talk counts for nothing. But "where do I work" and "what is my name" have no other word to go by."""
    weights = np.array(
        [0 if term.word in STOP_WORDS or stem(term.word) in _SMALL_TALK else term.weight for term in query.terms], float
    )
    if weights.sum() < 0.3 and query.is_about_user and query.words[0] in ("what", "where", "who", "when", "which"):
        return np.array([term.word not in STOP_WORDS for term in query.terms], float)
    return weights


def _firm(candidates: Candidates, matches: Array) -> Array:
    model = candidates.snapshot.model
    return np.where(matches > chance(model, 4.3), matches, 0) if model else matches
