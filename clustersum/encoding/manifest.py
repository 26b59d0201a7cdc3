"""What a bundle says of itself."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Manifest:
    revision: str
    engine: str  # static, onnx or torch
    precision: str
    device: str
    layers: list[int]  # counted from the embeddings
    depth: int  # layers to run
    max_tokens: int

    @classmethod
    def read(cls, bundle: Path) -> "Manifest":
        return cls(**json.loads((bundle / "manifest.json").read_bytes()))

    def write(self, bundle: Path) -> None:
        (bundle / "manifest.json").write_text(json.dumps(asdict(self)))
