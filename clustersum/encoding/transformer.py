"""Batches sentences for an engine and pools its hidden states."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from clustersum.encoding.manifest import Manifest
from clustersum.encoding.table import TokenTable
from clustersum.settings import Settings

# Token ids (sentences x tokens) -> one array (sentences x tokens x width) for each layer read.
Engine = Callable[[np.ndarray], list[np.ndarray]]

_BATCH_TOKENS = {"cpu": 1024, "cuda": 16_384}
_POOLS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mean": lambda states: states.mean(axis=1),
    "max": lambda states: states.max(axis=1),
    "median": lambda states: np.quantile(states, 0.5, axis=1, method="lower"),
    "cls": lambda states: states[:, 0],
}


class TransformerEncoder:
    """A batch holds sentences of one length. With no padding, neighbours change no vector."""

    def __init__(
        self, engine: Engine, table: TokenTable, manifest: Manifest, settings: Settings, lanes: int
    ) -> None:
        self._engine = engine
        self._tokenizer = table.tokenizer
        self._tokenizer.enable_truncation(manifest.max_tokens)
        self._settings = settings
        self._lanes = lanes
        self._batch_tokens = settings.batch_tokens or _BATCH_TOKENS[manifest.device]
        if (manifest.engine, manifest.precision, manifest.device) == ("torch", "fp32", "cpu"):
            self._batch_tokens = 1  # torch's fp32 products round by the size of the batch

    @classmethod
    def load(
        cls, bundle: Path, table: TokenTable, settings: Settings, threads: int, gpu: int = 0
    ) -> "TransformerEncoder":
        manifest = Manifest.read(bundle)
        if manifest.engine == "onnx":
            from clustersum.encoding.onnx_engine import OnnxEngine

            graph = OnnxEngine(bundle, table, manifest.precision)
            return cls(graph, table, manifest, settings, lanes=threads)
        from clustersum.encoding.torch_engine import TorchEngine

        engine = TorchEngine.load(bundle, manifest, threads, gpu)
        return cls(engine, table, manifest, settings, lanes=1)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        encodings = self._tokenizer.encode_batch_fast(
            list(texts), add_special_tokens=self._settings.special_tokens
        )
        return [encoding.ids or [0] for encoding in encodings]

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        tokens = self.tokenize(texts)
        batches = list(self._batches(tokens))
        inputs = (np.array([tokens[row] for row in rows]) for rows in batches)
        with ThreadPoolExecutor(self._lanes) as pool:
            run = pool.map if self._lanes > 1 else map
            pooled = np.concatenate(list(run(self._encode_batch, inputs)))
        return pooled[np.argsort(np.concatenate(batches))]

    def _batches(self, tokens: list[list[int]]) -> Iterator[list[int]]:
        by_length = defaultdict(list)
        for row, ids in enumerate(tokens):
            by_length[len(ids)].append(row)
        for length, rows in by_length.items():
            size = max(1, self._batch_tokens // length)
            for start in range(0, len(rows), size):
                yield rows[start : start + size]

    def _encode_batch(self, ids: np.ndarray) -> np.ndarray:
        layers = self._engine(ids)
        pool = _POOLS[self._settings.pooling]
        if self._settings.combine == "concat":
            return np.concatenate([pool(states) for states in layers], axis=1)
        return pool(layers[0] if len(layers) == 1 else np.mean(layers, axis=0))
