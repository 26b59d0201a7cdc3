"""Builds Settings from a preset, a TOML file and keywords; the later beats the earlier."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

from clustersum.errors import UsageError, first_line
from clustersum.settings import JOB_GROUPS, LENGTHS, OPTIONS, Settings, names_in

_PRESET_FOLDER = Path(__file__).with_name("presets")
PRESETS = ("default", "fast", "classic-bert", "classic-albert")
CHOOSERS = {
    "preset": f"Named set of settings: {', '.join(PRESETS)}.",
    "config": "TOML file with these settings. Flags beat the file, and the file beats the preset.",
}
# One of a kind replaces the earlier ones: --max-words is not capped by a preset's ratio.
_RIVALS = (LENGTHS, ("input", "input_table"), ("output", "output_table"))


def load_settings(given: Mapping[str, Any], groups: tuple[str, ...] = JOB_GROUPS) -> Settings:
    """`given` may name a `preset` and a `config` file beside the settings of `groups`.

    A file may hold any setting, so that one file serves every command.
    """
    given = dict(given)
    config = given.pop("config", None)
    from_file = _read_toml(config) if config else {}
    preset_in_file = from_file.pop("preset", "default")
    preset = given.pop("preset", None) or preset_in_file
    if preset not in PRESETS:
        raise UsageError(f"preset is {preset!r}; it must be one of {', '.join(PRESETS)}")
    allowed = names_in(groups)
    _refuse_unknown(from_file, OPTIONS, f" in {config}")
    _refuse_unknown(given, allowed, "")

    values: dict[str, Any] = {}
    for layer in (_read_toml(_PRESET_FOLDER / f"{preset}.toml"), from_file, given):
        for rivals in _RIVALS:
            if any(layer.get(name) is not None for name in rivals):
                values = {name: value for name, value in values.items() if name not in rivals}
        values |= {name: OPTIONS[name].parse(name, value) for name, value in layer.items()}
    settings = Settings(**{name: value for name, value in values.items() if name in allowed})
    _refuse_conflicts(settings)
    return settings


def _read_toml(path: str | PathLike[str]) -> dict[str, Any]:
    try:
        table = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"config {path} is not readable UTF-8 TOML: {first_line(error)}") from None
    return {key.replace("-", "_"): value for key, value in table.items()}


def _refuse_unknown(values: Mapping[str, Any], known: Iterable[str], place: str) -> None:
    for name in values.keys() - set(known):
        if name in OPTIONS:
            raise UsageError(f"setting {name!r} has no use in this interface; leave it out")
        close = get_close_matches(name, list(known), n=1)
        fix = f"did you mean {close[0]}?" if close else "see docs/settings.md"
        raise UsageError(f"unknown setting {name!r}{place}; {fix}")


def _refuse_conflicts(settings: Settings) -> None:
    for name in ("input", "output"):
        if getattr(settings, name) and getattr(settings, f"{name}_table"):
            raise UsageError(f"{name} and {name}_table are both set; give one of them")
    if not re.fullmatch(r"([A-Za-z][A-Za-z0-9_]*)?", settings.column_prefix or ""):
        raise UsageError("column_prefix must be a letter, then any letters, digits and _")
    if settings.sentences is not None and settings.ratio is not None:
        raise UsageError("sentences and ratio both set the length; give one of them")
    if settings.max_length is not None and settings.min_length > settings.max_length:
        raise UsageError(
            f"min_length is {settings.min_length}; it must be at most "
            f"max_length, which is {settings.max_length}"
        )
    if settings.budget_tokenizer and not settings.token_budget:
        raise UsageError("budget_tokenizer counts a token_budget; give that too")
    if settings.version_column and settings.group_by:
        raise UsageError("a group has no single version; give version_column or group_by")
    if settings.profile and settings.pick != "salience":
        raise UsageError(f"a profile has no effect with pick {settings.pick}; use pick salience")
    if (settings.query or settings.query_column) and settings.pick != "salience":
        raise UsageError(f"a query has no effect with pick {settings.pick}; use pick salience")
    if settings.pooling == "cls" and not settings.special_tokens:
        raise UsageError("pooling cls reads the start token; turn special_tokens on")


def require_given(settings: Settings, *names: str) -> None:
    for name in names:
        if not (getattr(settings, name) or getattr(settings, f"{name}_table")):
            raise UsageError(f"{name} is not set; give --{name} PATH or --{name}-table NAME")
