"""The peers' encoders: sentence-transformers, and the same model in ONNX Runtime dynamic int8."""

import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
EXPORT = Path("build/peer").absolute()
_BOUNDARY = re.compile(r"(?<=[。！？])|(?<=[.!?])\s+|\n+")

Encoder = Callable[[list[str]], np.ndarray]


def split(text: str | None) -> list[str]:
    return [sentence.strip() for sentence in _BOUNDARY.split(text or "") if sentence.strip()]


def nearest_to_centres(vectors: np.ndarray, count: int) -> list[int]:
    from sklearn.cluster import KMeans

    distances = KMeans(min(count, len(vectors)), random_state=0).fit_transform(vectors)
    return sorted(set(distances.argmin(axis=0).tolist()))


@cache
def stock() -> Encoder:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MODEL, device="cpu", local_files_only=True).encode


@cache
def tuned() -> Encoder:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(EXPORT / "int8.onnx", options)
    tokenizer = Tokenizer.from_file(str(EXPORT / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(128)

    def encode(texts: list[str]) -> np.ndarray:
        tokens = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
        order = np.argsort([len(ids) for ids in tokens])
        vectors = np.zeros((len(texts), 384), np.float32)
        for start in range(0, len(texts), 32):
            rows = order[start : start + 32]
            width = len(tokens[rows[-1]])
            ids = np.array([tokens[row] + [1] * (width - len(tokens[row])) for row in rows])
            mask = (ids != 1).astype(np.int64)
            states = session.run(None, {"ids": ids, "mask": mask})[0]
            vectors[rows] = np.einsum("btd,bt->bd", states, mask.astype(np.float32))
            vectors[rows] /= mask.sum(axis=1, keepdims=True)
        return vectors

    return encode


def export() -> None:
    """Done once and never timed, like clustersum's own conversion."""
    if (EXPORT / "int8.onnx").exists():
        return
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from sentence_transformers import SentenceTransformer
    from transformers import AutoModel, AutoTokenizer

    class States(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = AutoModel.from_pretrained(MODEL, attn_implementation="eager")

        def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            return self.model(input_ids=ids, attention_mask=mask).last_hidden_state

    SentenceTransformer(MODEL)  # fills the cache for the stock peer
    AutoTokenizer.from_pretrained(MODEL).save_pretrained(EXPORT)
    mask = torch.ones(2, 8, dtype=torch.long).tril(5)
    axes = {name: {0: "sentences", 1: "tokens"} for name in ("ids", "mask")}
    whole = EXPORT / "fp32.onnx"
    torch.onnx.export(
        States().eval(),
        (mask, mask),
        whole,
        input_names=list(axes),
        dynamic_axes=axes,
        dynamo=False,
    )
    quantize_dynamic(whole, EXPORT / "int8.onnx", per_channel=True)
    whole.unlink()
