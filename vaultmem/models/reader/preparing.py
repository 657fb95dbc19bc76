"""Turning the two base models and our adapters into the files that the reader runs from. It happens once."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from vaultmem.arrays import Array
from vaultmem.models.reader.graphs import save_bert, save_deberta
from vaultmem.models.reader.inputs import MOST_TOKENS
from vaultmem.models.reader.vocabulary import save_vocabulary

STEPS = 3
_TOKEN_TABLE = "embeddings.word_embeddings.weight"


def prepare_judges(base: Path, adapters: Path, folder: Path, step_done: Callable[[], object]) -> None:
    weights, heads, epsilon = load_base(base)
    save_vocabulary(base / "tokenizer.json", folder / "vocabulary.npy")
    np.save(folder / "tokens.npy", weights[_TOKEN_TABLE].astype(np.float16))
    for name in ("keep", "change"):
        adapter = {key: value.astype(np.float32) for key, value in load_file(adapters / f"{name}.safetensors").items()}
        save_deberta(_adapted(weights, adapter), heads, epsilon, folder / f"{name}.onnx")
        head = {key.removeprefix("head."): value for key, value in adapter.items() if key.startswith("head.")}
        np.savez(folder / f"{name}-head.npz", allow_pickle=False, **head)
        step_done()


def prepare_meaning(base: Path, folder: Path) -> None:
    weights, heads, epsilon = load_base(base)
    shutil.copyfile(base / "tokenizer.json", folder / "meaning-tokenizer.json")
    np.save(folder / "meaning-tokens.npy", weights[_TOKEN_TABLE].astype(np.float16))
    places = weights["embeddings.position_embeddings.weight"][:MOST_TOKENS]
    np.save(folder / "meaning-places.npy", places + weights["embeddings.token_type_embeddings.weight"][0])
    save_bert(weights, heads, epsilon, folder / "meaning.onnx")


def load_base(base: Path) -> tuple[dict[str, Array], int, float]:
    """A model's weights, its number of heads, and the epsilon of its norms."""
    config = json.loads((base / "config.json").read_bytes())
    weights = {name.removeprefix("deberta."): value for name, value in load_file(base / "model.safetensors").items()}
    return weights, config["num_attention_heads"], config["layer_norm_eps"]


def _adapted(weights: dict[str, Array], adapter: dict[str, Array]) -> dict[str, Array]:
    """An adapter adds the product of two thin matrices to each linear layer."""
    adapted = dict(weights)
    for name in (key.removesuffix(".down") for key in adapter if key.endswith(".down")):
        adapted[f"{name}.weight"] = weights[f"{name}.weight"] + adapter[f"{name}.up"] @ adapter[f"{name}.down"]
    return adapted
