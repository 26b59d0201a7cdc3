"""Turns a checkpoint into a bundle, in the fastest form that stays close to fp32."""

import copy
import hashlib
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer

from clustersum.encoding import onnx_graph, pretrained
from clustersum.encoding.head import Head
from clustersum.encoding.manifest import Manifest
from clustersum.encoding.modules import head_of
from clustersum.encoding.onnx_graph import build_graph
from clustersum.encoding.table import TokenTable, write_table
from clustersum.encoding.torch_engine import DTYPES, TorchEngine, drop_layers, has_fast_bf16
from clustersum.encoding.transformer import TransformerEncoder
from clustersum.errors import UsageError
from clustersum.settings import Settings

_PROBES = Path(__file__).with_name("probes.txt")
_LEAST_COSINE = 0.996  # on the probes; the margin keeps other text above 0.995
_RANDOM_LENGTHS = (1, 1, 2, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 120) * 2


def convert(source: Path, tokenizer_source: Path, settings: Settings, bundle: Path) -> None:
    model = pretrained.load_model(source)
    tokenizer = pretrained.load_tokenizer(tokenizer_source)
    rows = model.get_input_embeddings().weight.detach().numpy()
    if tokenizer.get_vocab_size() > len(rows):
        raise UsageError(
            f"the tokenizer has {tokenizer.get_vocab_size()} tokens and the model {len(rows)}; "
            "give the tokenizer that the model was trained with"
        )
    write_table(bundle, rows, tokenizer, exact=False)
    layers = _counted_layers(settings.layers, model.config.num_hidden_layers)
    limit = pretrained.token_limit(model, source, settings.max_tokens)
    head = head_of(source, tokenizer, settings)
    head.write(bundle)
    revision = _identity(model, tokenizer, head, limit)
    manifest = Manifest(revision, "static", "int8", "cpu", layers, max(layers), limit)
    if settings.encoder == "static":
        return manifest.write(bundle)

    probes = _PROBES.read_text(encoding="utf-8").splitlines()
    table, exact = TokenTable(bundle), TorchEngine(model, layers)
    reference = TransformerEncoder(exact, head, table, manifest, settings)
    expected = reference.encode(probes)
    for engine, precision in _forms(model, settings):
        manifest = replace(manifest, engine=engine, precision=precision)
        if engine == "torch":
            manifest = replace(manifest, depth=_depth_needed(model, layers))
            copy.deepcopy(model).to(DTYPES[precision]).save_pretrained(bundle / "model")
        elif precision == "int8":
            ranges = onnx_graph.measure_ranges(model, lambda: _exercise(reference, table, probes))
            (bundle / "int8.onnx").write_bytes(build_graph(model, layers, ranges))
            (bundle / "fp32.onnx").write_bytes(build_graph(model, layers, None, halved=True))
        else:
            write_table(bundle, rows, tokenizer, exact=True)
            (bundle / "fp32.onnx").write_bytes(build_graph(model, layers, None))
        manifest.write(bundle)
        # A GPU's form is tried on this CPU, as the driver may have no card.
        trial = TransformerEncoder.load(
            bundle, TokenTable(bundle), settings, torch.get_num_threads()
        )
        worst = _least_cosine(trial.encode(probes), expected)
        if worst >= _LEAST_COSINE:
            return replace(manifest, device=settings.device).write(bundle)
        for graph in bundle.glob("*.onnx"):
            graph.unlink()
        shutil.rmtree(bundle / "model", ignore_errors=True)
    raise UsageError(
        f"in precision {settings.precision}, {settings.model} strays from fp32 "
        f"(cosine {worst:.3f}); use precision auto"
    )


def _identity(model: Any, tokenizer: Tokenizer, head: Head, limit: int) -> str:
    """Of what makes a vector, so that it is the same for the hub's files and for any copy."""
    probes = tokenizer.encode(_PROBES.read_text(encoding="utf-8")).ids
    digest = hashlib.sha256(
        repr((sorted(tokenizer.get_vocab().items()), probes, head.to_json(), limit)).encode()
    )
    weights = {n: w.detach().numpy() for n, w in model.named_parameters() if "pooler" not in n}
    for _, values in sorted((weights | head.weights).items()):
        digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()[:16]


def _counted_layers(layers: tuple[int, ...], total: int) -> list[int]:
    for layer in layers:
        if not -total - 1 <= layer <= total:
            raise UsageError(f"layers has {layer}; this model's are {-total - 1} to {total}")
    return [layer % (total + 1) for layer in layers]


def _forms(model: Any, settings: Settings) -> list[tuple[str, str]]:
    """Engines and precisions to try, fastest first."""
    graph = settings.device == "cpu" and onnx_graph.supports(model)
    if settings.precision != "auto":
        precisions = [settings.precision]
    elif settings.device == "cuda":
        precisions = ["fp16", "bf16", "fp32"]
    else:
        precisions = ["int8"] * graph + ["bf16"] * has_fast_bf16() + ["fp32"]
    if "int8" in precisions and not graph:
        raise UsageError("precision int8 needs a BERT or RoBERTa model; use precision auto")
    return [("onnx" if graph and p in ("int8", "fp32") else "torch", p) for p in precisions]


def _exercise(encoder: TransformerEncoder, table: TokenTable, probes: list[str]) -> None:
    """Run half the probes, leaving the rest unseen, and random tokens from every script."""
    random = np.random.default_rng(0)
    size = table.tokenizer.get_vocab_size()
    noise = [
        table.tokenizer.decode(random.integers(size, size=n).tolist()) for n in _RANDOM_LENGTHS
    ]
    encoder.encode(probes[::2] + noise)


def _depth_needed(model: Any, layers: list[int]) -> int:
    """One more than the last layer read, where a final norm would change that layer's output."""
    last = max(1, *layers)
    if last == model.config.num_hidden_layers:
        return last
    short = copy.deepcopy(model)
    drop_layers(pretrained.encoder_of(short), last)
    ids = np.arange(4, 9)[None]
    same = torch.allclose(*(TorchEngine(m, [last])(ids)[0] for m in (short, model)), atol=1e-5)
    return last if same else last + 1


def _least_cosine(found: np.ndarray, expected: np.ndarray) -> float:
    norms = np.linalg.norm(found, axis=1) * np.linalg.norm(expected, axis=1)
    return float(((found * expected).sum(axis=1) / norms).min())
