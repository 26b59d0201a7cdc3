"""What comes before a model's layers and after them: a prompt, pooling, and further steps."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import erf, expit

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Identity": lambda x: x,
    "Tanh": np.tanh,
    "ReLU": lambda x: x.clip(0),
    "Sigmoid": expit,
    "SiLU": lambda x: x * expit(x),
    "GELU": lambda x: x * (1 + erf(x / 2**0.5)) / 2,
}
# Each token's weight, from its place, the first place that counts, and the number of tokens.
_WEIGHTS: dict[str, Callable[[np.ndarray, Any, np.ndarray], np.ndarray]] = {
    "mean": lambda place, first, size: 1 / (size - first),
    "mean_sqrt_len_tokens": lambda place, first, size: (size - first) ** -0.5,
    "weightedmean": lambda place, first, size: (
        2 * (place + 1) / (size * (size + 1) - first * (first + 1))
    ),
    "cls": lambda place, first, size: place == first,
    "lasttoken": lambda place, first, size: place == size - 1,
}  # fmt: skip
# These read the states in sorted order, where those that do not count come last.
_RANKS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "max": lambda count: count - 1,
    "median": lambda count: (count - 1) // 2,
}
POOLINGS = (*_WEIGHTS, *_RANKS)
_LAST = 1e30


@dataclass
class Head:
    poolings: list[str]
    combine: str = "mean"
    prompt: str = ""
    skipped: int = 0  # tokens of the prompt that pooling leaves out
    lower_case: bool = False
    steps: list[str] = field(
        default_factory=list
    )  # Normalize, LayerNorm, or a dense layer's activation
    width: int | None = None
    weights: dict[str, np.ndarray] = field(default_factory=dict)  # as in "0.linear.bias"

    @classmethod
    def read(cls, bundle: Path) -> "Head":
        stored = json.loads((bundle / "head.json").read_bytes())
        return cls(**stored, weights=dict(np.load(bundle / "head.npz")))

    def write(self, bundle: Path) -> None:
        (bundle / "head.json").write_text(self.to_json())
        arrays: dict[str, Any] = self.weights
        np.savez(bundle / "head.npz", **arrays)

    def to_json(self) -> str:
        return json.dumps({name: value for name, value in vars(self).items() if name != "weights"})

    def pool(self, layers: list[Any], lengths: np.ndarray, engine: Any) -> np.ndarray:
        """From states (sentences x tokens x width) that stay on the engine's device meanwhile."""
        if self.combine == "mean" and len(layers) > 1:
            layers = [sum(layers) / len(layers)]
        place, size = np.arange(layers[0].shape[1]), lengths[:, None]
        first = np.minimum(self.skipped, size - 1)
        counted, pooled = (place >= first) & (place < size), []
        for states in layers:
            for name in self.poolings:
                if name in _RANKS:
                    values = engine.sorted(states + engine.array(_LAST * ~counted)[..., None])
                    weights = place == _RANKS[name](size - first)
                else:
                    values, weights = states, _WEIGHTS[name](place, first, size) * counted
                pooled.append(engine.fetch((values * engine.array(weights)[..., None]).sum(1)))
        return self._finished(np.concatenate(pooled, axis=1))

    def _finished(self, vectors: np.ndarray) -> np.ndarray:
        x = vectors.astype(float)  # so that no rounding shows the size of the batch
        for number, step in enumerate(self.steps):
            own = {
                n.partition(".")[2]: w
                for n, w in self.weights.items()
                if n.startswith(f"{number}.")
            }
            if step == "Normalize":
                x = x / np.linalg.norm(x, axis=1, keepdims=True).clip(1e-12)
            elif step == "LayerNorm":
                x = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(
                    x.var(axis=1, keepdims=True) + 1e-5
                )
                x = x * own["norm.weight"] + own["norm.bias"]
            else:
                dense = ACTIVATIONS[step](x @ own["linear.weight"].T + own.get("linear.bias", 0))
                x = dense + x @ own["residual.weight"].T if "residual.weight" in own else dense
        return x[:, : self.width].astype(np.float32)
