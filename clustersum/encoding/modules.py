"""Reads a sentence-transformers model's own configuration, as data."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer
from transformers.modeling_utils import load_state_dict

from clustersum.encoding.head import ACTIVATIONS, POOLINGS, Head
from clustersum.errors import UsageError
from clustersum.settings import Settings

_OLDER_NAMES = {
    "cls_token": "cls", "max_tokens": "max", "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens", "weightedmean_tokens": "weightedmean",
    "lasttoken": "lasttoken",
}  # fmt: skip


def config_in(folder: Path, name: str) -> Any:
    return json.loads((folder / name).read_bytes()) if (folder / name).exists() else {}


def head_of(folder: Path, tokenizer: Tokenizer, settings: Settings) -> Head:
    """As the model's authors meant it, unless the settings say how a vector is made."""
    if settings.pooling != "auto" or settings.encoder == "static":
        return Head([settings.pooling.replace("auto", "mean")], settings.combine)
    head, own = (
        Head(["mean"], settings.combine),
        config_in(folder, "config_sentence_transformers.json"),
    )
    head.prompt = (own.get("prompts") or {}).get(own.get("default_prompt_name")) or ""
    head.lower_case = bool(config_in(folder, "sentence_bert_config.json").get("do_lower_case"))
    # Its further steps were trained on the last layer alone.
    as_trained = settings.layers == (-1,) and settings.special_tokens
    head.width = own.get("truncate_dim") if as_trained else None
    for module in config_in(folder, "modules.json"):
        kind, place = module["type"].rpartition(".")[2], folder / module["path"]
        config = config_in(place, "config.json")
        if not place.resolve().is_relative_to(folder.resolve()) or (
            kind in ("Pooling", "Dense") and not config
        ):
            raise UsageError(
                f"the model in {folder} lacks {module['path']}; copy its subfolders too"
            )
        if kind == "Pooling":
            head.poolings = _poolings(config)
            if head.prompt and not config.get("include_prompt", True):
                head.skipped = _prompt_length(head.prompt, tokenizer, settings.special_tokens)
        elif kind != "Transformer" and as_trained:
            _add_step(head, kind, place, config)
    if unknown := [name for name in head.poolings if name not in POOLINGS]:
        raise _unknown(f"the pooling {unknown[0]}")
    if "cls" in head.poolings and not settings.special_tokens:
        head.poolings = ["mean"]  # there is no start token to read
    return head


def _poolings(config: dict[str, Any]) -> list[str]:
    older = [name for key, name in _OLDER_NAMES.items() if config.get(f"pooling_mode_{key}")]
    modes = config.get("pooling_mode") or older or "mean"
    return [modes] if isinstance(modes, str) else modes


def _prompt_length(prompt: str, tokenizer: Tokenizer, special_tokens: bool) -> int:
    """With the start token, and without the end token."""
    special = tokenizer.encode(prompt, add_special_tokens=special_tokens).special_tokens_mask
    return len(special) - sum(special[-1:])


def _add_step(head: Head, kind: str, place: Path, config: dict[str, Any]) -> None:
    step = config.get("activation_function", "Tanh").rpartition(".")[2] if kind == "Dense" else kind
    if kind == "Dropout":
        return
    of_tokens = config.get("module_input_name", "sentence_embedding") != "sentence_embedding"
    if of_tokens or step not in (ACTIVATIONS if kind == "Dense" else ("Normalize", "LayerNorm")):
        raise _unknown(f"the step {step}")
    files = [
        file for name in ("model.safetensors", "pytorch_model.bin") for file in place.glob(name)
    ]
    if kind != "Normalize" and not files:
        raise UsageError(f"{place} lacks its weights; copy the model's subfolders whole")
    weights = (
        {n: w.float().numpy() for n, w in load_state_dict(str(files[0])).items()} if files else {}
    )
    if config.get("use_residual"):
        weights.setdefault("residual.weight", np.eye(config["in_features"], dtype=np.float32))
    head.weights |= {f"{len(head.steps)}.{name}": value for name, value in weights.items()}
    head.steps.append(step)


def _unknown(what: str) -> UsageError:
    return UsageError(f"the model has {what}, which clustersum lacks; give pooling, such as mean")
