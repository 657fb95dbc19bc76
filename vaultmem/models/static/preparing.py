"""Turns a model as it is published into the files that `Model` maps into memory."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from model2vec import StaticModel

from vaultmem.arrays import Array, quantized
from vaultmem.models.static.deriving import derived_from_transformer
from vaultmem.models.static.model import FRAME_KEY
from vaultmem.models.wordpiece import split_tokenizer

PUBLISHED_FILES = ["config.json", "model.safetensors", "tokenizer.json"]


def prepare(name: str, published: Path, target: Path) -> None:
    """`published` is a folder with a static model or a transformer."""
    model = derived_from_transformer(published) or StaticModel.from_pretrained(published, force_download=False)
    table = _token_vectors(model)
    tokenizer = json.loads(model.tokenizer.to_str()) | {"padding": None, "truncation": None}
    tokenizer_json = json.dumps(tokenizer)
    fingerprint = hashlib.sha256(table.tobytes() + tokenizer_json.encode()).hexdigest()[:16]

    about: dict[str, Any] = {"name": name, "fingerprint": fingerprint, FRAME_KEY: None}
    arrays = _quantized_table(table)
    split = split_tokenizer(tokenizer)
    if split:
        about[FRAME_KEY] = split.frame
        arrays["pieces"] = split.pieces
        arrays["piece_ids"] = split.piece_ids
    _write(target, arrays, tokenizer_json, about)


def _token_vectors(model: StaticModel) -> Array:
    """A row for each token, with its weight multiplied in."""
    table = np.asarray(model.embedding, np.float32)
    if model.token_mapping is not None:
        table = table[model.token_mapping]
    if model.weights is not None:
        table = table * np.asarray(model.weights, np.float32)[:, None]
    return table


def _quantized_table(table: Array) -> dict[str, Array]:
    """The table in a quarter of the memory, each row's true length, and the factor that gives it that length again."""
    norms = np.maximum(np.linalg.norm(table, axis=1), 1e-12)
    small = quantized(table)
    small_norms = np.maximum(np.linalg.norm(small.astype(np.float32), axis=1), 1)
    return {"table": small, "norms": norms, "scales": norms / small_norms}


def _write(target: Path, arrays: dict[str, Array], tokenizer_json: str, about: dict[str, Any]) -> None:
    """The folder is filled under another name, so that no reader meets half of it."""
    draft = target.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    for name, array in arrays.items():
        np.save(draft / f"{name}.npy", np.ascontiguousarray(array))
    (draft / "tokenizer.json").write_text(tokenizer_json)
    sizes = {file.name: file.stat().st_size for file in draft.iterdir()}
    (draft / "about.json").write_text(json.dumps(about | {"sizes": sizes}))
    shutil.rmtree(target, ignore_errors=True)
    draft.rename(target)
