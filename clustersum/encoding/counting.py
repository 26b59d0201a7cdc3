"""Counts tokens for a budget."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from tokenizers import Tokenizer

from clustersum.encoding.source import locate
from clustersum.errors import UsageError, first_line
from clustersum.settings import Settings


def budget_tokenizer(settings: Settings) -> str | None:
    """The one that the settings name, as JSON."""
    if not (name := settings.budget_tokenizer):
        return None
    file = Path(name) if Path(name).is_file() else locate(name, weights=False) / "tokenizer.json"
    if not file.exists():
        from clustersum.encoding.pretrained import load_tokenizer

        return load_tokenizer(file.parent).to_str()
    try:
        return Tokenizer.from_file(str(file)).to_str()
    except Exception as error:  # the library raises no narrower kind
        fix = "give a tokenizer's name, folder or tokenizer.json"
        raise UsageError(f"cannot load the tokenizer {name} ({first_line(error)}); {fix}") from None


@lru_cache(maxsize=2)
def token_counter(stored: str) -> Callable[[str], int]:
    """Without start and end tokens, as a summary is a part of a prompt."""
    tokenizer = Tokenizer.from_str(stored)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False))
