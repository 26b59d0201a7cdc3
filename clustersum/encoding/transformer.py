"""Batches sentences for an engine and pools its hidden states."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from clustersum.encoding.head import Head
from clustersum.encoding.manifest import Manifest
from clustersum.encoding.table import TokenTable
from clustersum.settings import Settings

_BATCH_TOKENS = {"cpu": 1024, "cuda": 16_384}


class Engine(Protocol):
    """Its arrays are of its own kind, and on its own device."""

    def __call__(self, ids: np.ndarray, mask: np.ndarray | None = None) -> list[Any]:
        """Sentences x tokens -> one array (sentences x tokens x width) for each layer read."""

    def array(self, values: np.ndarray) -> Any: ...

    def sorted(self, states: Any) -> Any: ...

    def fetch(self, values: Any) -> np.ndarray: ...


class TransformerEncoder:
    """On a CPU a batch holds sentences of one length, so that neighbours change no vector.

    A GPU wants full batches, and gets them padded under a mask.
    """

    def __init__(
        self,
        engine: Engine,
        head: Head,
        table: TokenTable,
        manifest: Manifest,
        settings: Settings,
        lanes: int = 1,
    ) -> None:
        self._engine, self._head = engine, head
        self._tokenizer = table.tokenizer
        self._tokenizer.enable_truncation(manifest.max_tokens)
        self._settings = settings
        self._lanes = lanes
        self._padded = manifest.device == "cuda"
        self._batch_tokens = settings.batch_tokens or _BATCH_TOKENS[manifest.device]
        if (manifest.engine, manifest.precision, manifest.device) == ("torch", "fp32", "cpu"):
            self._batch_tokens = 1  # torch's fp32 products round by the size of the batch

    @classmethod
    def load(
        cls, bundle: Path, table: TokenTable, settings: Settings, threads: int, gpu: int = 0
    ) -> "TransformerEncoder":
        manifest, head = Manifest.read(bundle), Head.read(bundle)
        if manifest.engine == "onnx":
            from clustersum.encoding.onnx_engine import OnnxEngine

            graph = OnnxEngine(bundle, table, manifest.precision)
            return cls(graph, head, table, manifest, settings, lanes=threads)
        from clustersum.encoding.torch_engine import TorchEngine

        engine = TorchEngine.load(bundle, manifest, threads, gpu)
        return cls(engine, head, table, manifest, settings)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        prompted = [self._head.prompt + text for text in texts]
        encodings = self._tokenizer.encode_batch_fast(
            [text.lower() for text in prompted] if self._head.lower_case else prompted,
            add_special_tokens=self._settings.special_tokens,
        )
        return [encoding.ids or [0] for encoding in encodings]

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        tokens = self.tokenize(texts)
        batches = list(self.batches(list(map(len, tokens))))
        inputs = ([tokens[row] for row in rows] for rows in batches)
        with ThreadPoolExecutor(self._lanes) as pool:
            run = pool.map if self._lanes > 1 else map
            pooled = np.concatenate(list(run(self._encode_batch, inputs)))
        return pooled[np.argsort(np.concatenate(batches))]

    def batches(self, lengths: list[int]) -> Iterator[list[int]]:
        """Rows, the longest first."""
        order, start = sorted(range(len(lengths)), key=lambda row: -lengths[row]), 0
        while start < len(order):
            longest = lengths[order[start]]
            rows = order[start : start + max(1, self._batch_tokens // longest)]
            yield (rows := [row for row in rows if self._padded or lengths[row] == longest])
            start += len(rows)

    def _encode_batch(self, tokens: list[list[int]]) -> np.ndarray:
        lengths = np.array(list(map(len, tokens)))
        mask = np.arange(lengths[0]) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(tokens)
        layers = self._engine(ids, None if mask.all() else mask)
        return self._head.pool(layers, lengths, self._engine)
