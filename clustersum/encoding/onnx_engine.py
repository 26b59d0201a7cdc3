"""Runs a graph from `onnx_graph` in ONNX Runtime."""

import os
from functools import cached_property
from pathlib import Path

import numpy as np

from clustersum.encoding.table import TokenTable

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # official builds report usage unless this comes first
import onnxruntime  # isort: skip


# In so few tokens, rounding can tip where attention goes. They are rare, so they run in fp32.
_SHORT = 8


class OnnxEngine:
    def __init__(self, bundle: Path, table: TokenTable, precision: str) -> None:
        onnxruntime.disable_telemetry_events()
        self._bundle = bundle
        self._table = table
        self._int8 = _session(bundle / "int8.onnx") if precision == "int8" else None

    @cached_property
    def _fp32(self) -> onnxruntime.InferenceSession:
        return _session(self._bundle / "fp32.onnx")

    def __call__(self, ids: np.ndarray, mask: np.ndarray | None = None) -> list[np.ndarray]:
        assert mask is None  # the graph runs on a CPU, where nothing is padded
        session = self._int8 if self._int8 and ids.shape[1] > _SHORT else self._fp32
        return session.run(None, {"tokens": self._table.lookup(ids)})

    def array(self, values: np.ndarray) -> np.ndarray:
        return values.astype(np.float32)

    def sorted(self, states: np.ndarray) -> np.ndarray:
        return np.sort(states, axis=1)

    def fetch(self, values: np.ndarray) -> np.ndarray:
        return values


def _session(graph: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # several cores run several batches instead
    options.enable_mem_pattern = False  # it would keep a plan for every batch shape
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion", "BiasGeluFusion"],  # both measure slower
    )
