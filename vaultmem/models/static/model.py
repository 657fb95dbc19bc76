"""The static embedding model at work: a memory-mapped token table and a tokenizer."""

import json
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import model2vec_rs
import numpy as np

from vaultmem.arrays import Array, Ragged, locate, unit

POCKET_CHARACTERS = 6000  # past this much text in one process, the whole tokenizer is the cheaper one
PIECE_BYTES = 32


class Model:
    """Reads the folder that `model_store` prepared."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        about = json.loads((folder / "about.json").read_bytes())
        if any((folder / file).stat().st_size != size for file, size in about.get("sizes", {}).items()):
            raise ValueError(f"{folder} is damaged")
        self.name: str = about["name"]
        self.fingerprint: str = about["fingerprint"]
        self._pocket_tokenizer: dict[str, Any] | None = about["pocket_tokenizer"]
        self._pocket_work = 0
        self.table = self._load("table")
        self._scales = self._load("scales")
        self.token_norms = self._load("norms")

    def embed(self, texts: Sequence[str]) -> tuple[Array, Ragged]:
        """Each text's unit vector and token ids."""
        texts = [text.encode(errors="replace").decode() for text in texts]  # JSON and argv can carry lone surrogates
        encoder = self._encoder_for(texts)
        vectors = encoder.encode(texts, max_length=None).reshape(len(texts), self.table.shape[1])
        return unit(vectors), Ragged(*encoder.tokenizer.tokenize(texts))

    def cosines(self, vectors: Array, tokens: Array) -> Array:
        """Of each of some unit vectors with each of some tokens."""
        found: Array = (
            vectors @ self.table[tokens].astype(np.float32).T * (self._scales[tokens] / self.token_norms[tokens])
        )
        return found

    def _encoder_for(self, texts: Sequence[str]) -> model2vec_rs.StaticModel:
        """Loading a whole tokenizer takes longer than the rest of a query. A few short texts get a pocket one."""
        self._pocket_work += 500 + sum(map(len, texts))
        if not self._pocket_tokenizer or self._pocket_work > POCKET_CHARACTERS:
            return self._whole_encoder
        model = self._pocket_tokenizer["model"]
        model = model | {"vocab": model["vocab"] | self._pieces_in(" ".join(texts))}
        return model2vec_rs.StaticModel.from_arrays(
            json.dumps(self._pocket_tokenizer | {"model": model}), self.table, weights=self._scales
        )

    @cached_property
    def _whole_encoder(self) -> model2vec_rs.StaticModel:
        return model2vec_rs.StaticModel.from_arrays(
            (self._folder / "tokenizer.json").read_text("utf-8"), self.table, weights=self._scales
        )

    def _pieces_in(self, text: str) -> dict[str, int]:
        """WordPiece can only ever choose tokens that are part of a word of the text, so the others can be left out."""
        bare = "".join(c.lower() for c in unicodedata.normalize("NFD", text) if not _is_dropped(c))
        parts = {
            word[start:end]
            for word in set(bare.split())
            for start in range(len(word))
            for end in range(start + 1, min(start + PIECE_BYTES, len(word)) + 1)
        }
        wanted = np.array([piece.encode() for part in parts for piece in (part, f"##{part}")], f"S{PIECE_BYTES}")
        pieces = self._load("pieces")
        places, found = locate(wanted, pieces)
        places = places[found]
        return dict(zip(map(bytes.decode, pieces[places]), self._load("piece_ids")[places].tolist(), strict=True))

    def _load(self, name: str) -> Array:
        return np.asarray(np.load(self._folder / f"{name}.npy", mmap_mode="r"))


def _is_dropped(character: str) -> bool:
    """Whether BERT's normaliser removes it: accents, control codes and the replacement mark."""
    is_invisible = unicodedata.category(character) in ("Mn", "Cc", "Cf", "Co") and character not in "\t\n\r"
    return is_invisible or character == "\ufffd"
