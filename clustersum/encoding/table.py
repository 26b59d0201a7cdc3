"""The model's token table, mapped from disk so that the workers of a host share one copy."""

import json
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

_SMOOTHING = 1e-3  # a token of this frequency counts half (Arora, Liang and Ma 2017)


class TokenTable:
    def __init__(self, bundle: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(bundle / "tokenizer.json"))
        self.tokenizer.encode_special_tokens = True  # "<s>" in a document is text
        self._rows = np.asarray(np.load(bundle / "rows.npy", mmap_mode="r"))
        self._scales, self.weights = np.load(bundle / "scales.npy")
        self.centre = np.load(bundle / "centre.npy")

    def lookup(self, ids: np.ndarray, width: int | None = None) -> np.ndarray:
        return self._rows[ids, :width] * self._scales[ids][..., None]


def write_table(bundle: Path, table: np.ndarray, tokenizer: Tokenizer, exact: bool) -> None:
    """Rows are int8 with a scale each, unless `exact`."""
    scales = np.ones(len(table), np.float32)
    rows = table
    if not exact:
        scales = np.maximum(np.maximum(table.max(axis=1), -table.min(axis=1)), 1e-12) / 127
        rows = table / scales[:, None]
        rows = np.rint(rows, out=rows).astype(np.int8)
    frequency = _token_frequency(tokenizer, len(table))
    weights = _SMOOTHING / (_SMOOTHING + frequency)
    weights[[i for i, t in tokenizer.get_added_tokens_decoder().items() if t.special]] = 0
    share = (weights * frequency).astype(np.float32)
    tokenizer.save(str(bundle / "tokenizer.json"), pretty=False)
    np.save(bundle / "rows.npy", rows)
    np.save(bundle / "scales.npy", np.stack([scales, weights]).astype(np.float32))
    np.save(bundle / "centre.npy", share @ table / share.sum())


def _token_frequency(tokenizer: Tokenizer, size: int) -> np.ndarray:
    model = json.loads(tokenizer.to_str())["model"]
    frequency = np.zeros(size)
    if model["type"] == "Unigram":
        scores = np.array([score for _, score in model["vocab"]])
        frequency[: len(scores)] = np.where(scores < 0, np.exp(scores), 0)
    else:
        # Other vocabularies list their words roughly by frequency, so Zipf's law stands in.
        words = sorted(
            i for token, i in model["vocab"].items() if len(token) > 1 and token[0] != "["
        )
        frequency[:] = 1 / size
        frequency[words] = 1 / (np.arange(len(words)) + 3)
    return frequency / frequency.sum()
