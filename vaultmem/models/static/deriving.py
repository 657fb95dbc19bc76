"""Makes a static model from the token table of a transformer, without running the transformer."""

from pathlib import Path

import numpy as np
from model2vec import StaticModel
from safetensors import safe_open
from tokenizers import Tokenizer

from vaultmem.arrays import Array, unit

_DIMENSIONS = 256
_TOKEN_TABLE = "embeddings.word_embeddings.weight"
_SMOOTHING = 1e-3  # of the smooth inverse frequency that weighs each token
# A vocabulary lists its words from common to rare, but single characters stand apart. They are given these ranks.
_PUNCTUATION_RANK = 30
_OTHER_RANK = 3000


def derived_from_transformer(folder: Path) -> StaticModel | None:
    """None if the model in the folder is not a transformer."""
    table = _token_table(folder)
    if table is None:
        return None
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    table = unit(_reduced(table[: tokenizer.get_vocab_size()]))
    frequencies = _frequencies(tokenizer)
    weights = _SMOOTHING / (_SMOOTHING + frequencies)
    # Without what the average text shares, two unrelated texts have a cosine near 0, as under a trained model.
    average_text = np.average(table, axis=0, weights=frequencies * weights)
    weighted = unit(table - average_text) * weights[:, None]
    return StaticModel(weighted.astype(np.float32), tokenizer, normalize=True)


def _token_table(folder: Path) -> Array | None:
    with safe_open(folder / "model.safetensors", "numpy") as tensors:
        names = tensors.keys()
        for name in names:
            if name.endswith(_TOKEN_TABLE):
                table: Array = tensors.get_tensor(name)
                return table.astype(np.float32)
    return None


def _reduced(table: Array) -> Array:
    """The table on its principal components, but for the first, which mostly encodes how frequent a token is."""
    centred = table - table.mean(axis=0)
    covariance = (centred.T @ centred).astype(np.float64)
    strongest_first = np.linalg.eigh(covariance).eigenvectors[:, ::-1]
    reduced: Array = centred @ strongest_first[:, 1 : _DIMENSIONS + 1].astype(np.float32)
    return reduced


def _frequencies(tokenizer: Tokenizer) -> Array:
    """Each token's share of ordinary text, by Zipf's law."""
    ranks = []
    word_rank = 1
    for number in range(tokenizer.get_vocab_size()):
        token = tokenizer.id_to_token(number) or ""
        if len(token) > 1 and not token.startswith("["):
            word_rank += 1
            ranks.append(word_rank)
        elif len(token) == 1 and token.isascii() and not token.isdigit():
            ranks.append(_PUNCTUATION_RANK)  # a lone letter says as little
        else:
            ranks.append(_OTHER_RANK)
    inverse = 1 / np.array(ranks)
    shares: Array = inverse / inverse.sum()
    return shares
