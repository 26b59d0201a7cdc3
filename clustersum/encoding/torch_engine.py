"""Runs any transformers encoder in plain torch, on a CPU or a GPU."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from clustersum.encoding.manifest import Manifest
from clustersum.encoding.pretrained import encoder_of, load_model
from clustersum.errors import UsageError

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


class TorchEngine:
    def __init__(self, model: Any, layers: list[int], device: str = "cpu") -> None:
        self.model = encoder_of(model).to(device)
        self._layers = layers
        self._device = device

    @classmethod
    def load(cls, bundle: Path, manifest: Manifest, threads: int, gpu: int) -> "TorchEngine":
        if manifest.device == "cuda" and not torch.cuda.is_available():
            raise UsageError("device is cuda, but torch sees no GPU here; use device cpu")
        torch.set_num_threads(threads)
        model = load_model(bundle / "model", DTYPES[manifest.precision])
        drop_layers(encoder_of(model), manifest.depth)
        # A container that shows a task only its own card numbers that card 0.
        card = gpu if gpu < torch.cuda.device_count() else 0
        return cls(model, manifest.layers, f"cuda:{card}" if manifest.device == "cuda" else "cpu")

    def __call__(self, ids: np.ndarray, mask: np.ndarray | None = None) -> list[torch.Tensor]:
        tokens = torch.from_numpy(ids).to(self._device)
        attended = None if mask is None else torch.from_numpy(mask).to(self._device).long()
        with torch.inference_mode():
            output = self.model(
                input_ids=tokens, attention_mask=attended, output_hidden_states=True
            )
            return [output.hidden_states[layer].float() for layer in self._layers]

    def array(self, values: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(values.astype(np.float32)).to(self._device)

    def sorted(self, states: torch.Tensor) -> torch.Tensor:
        return states.sort(dim=1).values

    def fetch(self, values: torch.Tensor) -> np.ndarray:
        return values.cpu().numpy()


def drop_layers(model: Any, depth: int) -> None:
    """Make the model stop after `depth` layers."""
    total = model.config.num_hidden_layers
    stacks = [m for m in model.modules() if isinstance(m, torch.nn.ModuleList) and len(m) == total]
    for stack in stacks:
        del stack[depth:]
    model.config.num_hidden_layers = depth  # ALBERT repeats one layer this many times


def has_fast_bf16() -> bool:
    features = torch.cpu.get_capabilities()
    return any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
