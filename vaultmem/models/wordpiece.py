"""A WordPiece tokenizer trimmed to one text, since loading a whole one takes longer than the rest of a query.

WordPiece can only ever choose pieces that are part of a word of the text, so leaving out the others changes no token.
"""

import json
import unicodedata
from typing import Any, NamedTuple

import numpy as np

from vaultmem.arrays import Array, locate

_PIECE_BYTES = 32
_PIECE_TYPE = f"S{_PIECE_BYTES}"
_CONTINUATION = "##"  # stands before a piece that does not start a word
_UNCASED_BERT = {"type": "BertNormalizer", "clean_text": True, "strip_accents": None, "lowercase": True}


class SplitTokenizer(NamedTuple):
    """A tokenizer with its vocabulary set aside, in arrays that can be searched without being read."""

    frame: dict[str, Any]  # what `tokenizer.json` holds, with only the special tokens
    pieces: Array  # sorted
    piece_ids: Array

    def trimmed_to(self, text: str) -> str:
        """A `tokenizer.json` that gives the same tokens for this text as the whole tokenizer."""
        places, is_known = locate(_possible_pieces(text), self.pieces)
        places = places[is_known]
        pieces = [piece.decode() for piece in self.pieces[places]]
        needed = dict(zip(pieces, self.piece_ids[places].tolist(), strict=True))
        vocabulary = self.frame["model"]["vocab"] | needed
        return json.dumps(_with_vocabulary(self.frame, vocabulary))


def split_tokenizer(tokenizer: dict[str, Any]) -> SplitTokenizer | None:
    """None unless it is an uncased WordPiece tokenizer. Other kinds are always loaded whole."""
    model = tokenizer["model"]
    normalizer = tokenizer["normalizer"] or {}
    if model.get("continuing_subword_prefix") != _CONTINUATION:
        return None
    if not _UNCASED_BERT.items() <= normalizer.items():
        return None
    ids = {piece.encode(): number for piece, number in model["vocab"].items()}
    if max(map(len, ids)) >= _PIECE_BYTES:
        return None

    special = {token["content"] for token in tokenizer["added_tokens"]}
    special.add(model["unk_token"])
    frame = _with_vocabulary(tokenizer, {piece: model["vocab"][piece] for piece in special})
    # Wrapped, the normaliser is run as it is. Bare, it is first compiled into a table, which takes 18 ms.
    frame["normalizer"] = {"type": "Sequence", "normalizers": [normalizer]}
    pieces = sorted(ids)
    piece_ids = [ids[piece] for piece in pieces]
    return SplitTokenizer(frame, np.array(pieces, _PIECE_TYPE), np.array(piece_ids, np.int32))


def _with_vocabulary(tokenizer: dict[str, Any], vocabulary: dict[str, int]) -> dict[str, Any]:
    model = tokenizer["model"] | {"vocab": vocabulary}
    return tokenizer | {"model": model}


def _possible_pieces(text: str) -> Array:
    """Every part of every word, both as the start of a word and as its continuation."""
    parts = set()
    for word in set(_normalised(text).split()):
        for start in range(len(word)):
            last_end = min(start + _PIECE_BYTES, len(word))
            for end in range(start + 1, last_end + 1):
                parts.add(word[start:end])
    starting = [part.encode() for part in parts]
    continuing = [f"{_CONTINUATION}{part}".encode() for part in parts]
    return np.array(starting + continuing, _PIECE_TYPE)


def _normalised(text: str) -> str:
    decomposed = unicodedata.normalize("NFD", text)
    return "".join(character.lower() for character in decomposed if not _is_dropped(character))


def _is_dropped(character: str) -> bool:
    """Whether BERT's normaliser removes it: accents, control codes and the replacement character."""
    if character in "\t\n\r":
        return False
    return character == "\ufffd" or unicodedata.category(character) in ("Mn", "Cc", "Cf", "Co")
