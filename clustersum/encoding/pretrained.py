"""Loads transformers checkpoints, never running code that ships with them."""

from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer

from clustersum.encoding.modules import config_in
from clustersum.errors import UsageError, first_line

_USUAL_TOKEN_LIMIT = 512


def load_model(folder: Path, dtype: torch.dtype = torch.float32) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model, report = transformers.AutoModel.from_pretrained(
            folder, dtype=dtype, trust_remote_code=False, output_loading_info=True
        )
    except Exception as error:  # each architecture and file format fails in its own way
        raise UsageError(
            f"cannot load the model in {folder} ({first_line(error)}); give a transformers encoder"
        ) from None
    missing = sorted(key for key in report["missing_keys"] if "pooler" not in key)
    if missing:
        raise UsageError(f"the model in {folder} lacks the weight {missing[0]}; save it again")
    return model.eval()


def encoder_of(model: Any) -> Any:
    return model.get_encoder() if model.config.is_encoder_decoder else model


def load_tokenizer(folder: Path) -> Tokenizer:
    # Chinese ALBERT models ship a BERT vocabulary, which their model type does not suggest.
    bare_vocabulary = (folder / "vocab.txt").exists() and not (folder / "tokenizer.json").exists()
    loader = transformers.BertTokenizer if bare_vocabulary else transformers.AutoTokenizer
    try:
        # Some releases of transformers forget that such a vocabulary is in lower case by default.
        lower = config_in(folder, "tokenizer_config.json").get("do_lower_case", True)
        options = {"do_lower_case": lower} if bare_vocabulary else {}
        loaded = loader.from_pretrained(folder, trust_remote_code=False, **options)
        tokenizer: Tokenizer = loaded.backend_tokenizer
    except Exception as error:
        raise UsageError(
            f"cannot load the tokenizer in {folder} ({first_line(error)}); name one with tokenizer"
        ) from None
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def first_position(model: Any) -> int:
    """RoBERTa and its kin count positions from just past the padding id."""
    return int(getattr(getattr(model, "embeddings", None), "padding_idx", -1)) + 1


def token_limit(model: Any, folder: Path, asked: int | None) -> int:
    positions = getattr(model.config, "max_position_embeddings", -1)
    limit = positions - first_position(model) if positions > 0 else _USUAL_TOKEN_LIMIT
    if asked is None and (folder / "modules.json").exists():
        asked = config_in(folder, "tokenizer_config.json").get("model_max_length")
        asked = config_in(folder, "sentence_bert_config.json").get("max_seq_length") or asked
    return int(min(limit, asked or _USUAL_TOKEN_LIMIT))
