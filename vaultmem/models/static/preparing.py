"""Turns a model from the hub or a folder into the files that `Model` maps into memory."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from model2vec import StaticModel
from safetensors import safe_open
from tokenizers import Tokenizer

from vaultmem.arrays import Array, quantized, unit
from vaultmem.models.static.model import PIECE_BYTES

DIMENSIONS = 256
_FILES = ["config.json", "model.safetensors", "tokenizer.json"]


def prepare(name: str, source: Path | None, target: Path) -> None:
    """With no `source` folder, `name` is looked for on the hub."""
    if source and not source.is_dir():
        raise FileNotFoundError("there is no such folder")
    if not source:
        from huggingface_hub import hf_hub_download

        source = [Path(hf_hub_download(name, file)) for file in _FILES][-1].parent
    model = _derived(source) or StaticModel.from_pretrained(source, force_download=False)
    table = np.asarray(model.embedding, np.float32)
    if model.token_mapping is not None:
        table = table[model.token_mapping]
    if model.weights is not None:
        table = table * np.asarray(model.weights, np.float32)[:, None]
    tokenizer = json.loads(model.tokenizer.to_str()) | {"padding": None, "truncation": None}
    pocket, pieces = _pocket(tokenizer)
    norms, small = np.maximum(np.linalg.norm(table, axis=1), 1e-12), quantized(table)  # a quarter of the memory
    scales = norms / np.maximum(np.linalg.norm(small.astype(np.float32), axis=1), 1)
    arrays = {"table": small, "scales": scales, "norms": norms, **pieces}
    fingerprint = hashlib.sha256(table.tobytes() + json.dumps(tokenizer).encode()).hexdigest()[:16]
    draft = target.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    for key, array in arrays.items():
        np.save(draft / f"{key}.npy", np.ascontiguousarray(array))
    (draft / "tokenizer.json").write_text(json.dumps(tokenizer))
    sizes = {file.name: file.stat().st_size for file in draft.iterdir()}
    about = {"name": name, "fingerprint": fingerprint, "pocket_tokenizer": pocket, "sizes": sizes}
    (draft / "about.json").write_text(json.dumps(about))
    shutil.rmtree(target, ignore_errors=True)
    draft.rename(target)


def _derived(source: Path) -> StaticModel | None:
    """A static model made from a transformer's token table, or None if `source` is not a transformer."""
    with safe_open(source / "model.safetensors", "numpy") as tensors:
        names = [name for name in list(tensors.keys()) if name.endswith("embeddings.word_embeddings.weight")]
        if not names:
            return None
        tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
        table = tensors.get_tensor(names[0])[: tokenizer.get_vocab_size()].astype(np.float32)
    table -= table.mean(axis=0)
    components = np.linalg.eigh((table.T @ table).astype(np.float64))[1][:, ::-1]
    # The first component mostly encodes how frequent a token is.
    table = unit(table @ components[:, 1 : DIMENSIONS + 1].astype(np.float32))
    frequencies = _frequencies(tokenizer)
    weights = 1e-3 / (1e-3 + frequencies)  # smooth inverse frequency
    # Without what the average text shares, two unrelated texts have a cosine near 0, as under a trained model.
    table = unit(table - np.average(table, axis=0, weights=frequencies * weights))
    return StaticModel((table * weights[:, None]).astype(np.float32), tokenizer, normalize=True)


def _frequencies(tokenizer: Tokenizer) -> Array:
    """Zipf's law, since words stand in a vocabulary from common to rare. Single characters stand apart from them."""
    tokens = [tokenizer.id_to_token(number) or "" for number in range(tokenizer.get_vocab_size())]
    is_word = np.array([len(token) > 1 and token[0] != "[" for token in tokens])
    is_telling = np.array([token.isdigit() or (token.isalpha() and not token.isascii()) for token in tokens])
    is_mark = np.array([len(token) == 1 and token.isascii() for token in tokens]) & ~is_telling
    ranks = np.where(is_word, is_word.cumsum() + 1, np.where(is_mark, 30, 3000))
    shares: Array = 1 / ranks / (1 / ranks).sum()
    return shares


def _pocket(tokenizer: dict[str, Any]) -> tuple[dict[str, Any] | None, dict[str, Array]]:
    """An uncased WordPiece tokenizer with its vocabulary set aside in sorted arrays. Other kinds are always whole."""
    model, normalizer = tokenizer["model"], tokenizer["normalizer"] or {}
    expected = {"type": "BertNormalizer", "clean_text": True, "strip_accents": None, "lowercase": True}
    if model.get("continuing_subword_prefix") != "##" or not expected.items() <= normalizer.items():
        return None, {}
    vocabulary = sorted((piece.encode(), number) for piece, number in model["vocab"].items())
    if max(len(piece) for piece, _ in vocabulary) >= PIECE_BYTES:
        return None, {}
    always = {token["content"] for token in tokenizer["added_tokens"]} | {model["unk_token"]}
    pocket = tokenizer | {"model": model | {"vocab": {piece: model["vocab"][piece] for piece in always}}}
    # Wrapped, the normaliser is run as it is. Bare, it is first compiled into a table, which takes 18 ms.
    pocket["normalizer"] = {"type": "Sequence", "normalizers": [normalizer]}
    pieces, numbers = zip(*vocabulary, strict=True)
    return pocket, {"pieces": np.array(pieces, f"S{PIECE_BYTES}"), "piece_ids": np.array(numbers, np.int32)}
