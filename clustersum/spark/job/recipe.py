"""All that a summary depends on. A stored one is reused only under an equal recipe."""

import ast
import hashlib
import json
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import clustersum
from clustersum.settings import SUMMARY_GROUPS, Settings, names_in

_NOT_IN_RECIPE = ("model", "model_revision", "tokenizer", "profile", "device", "batch_tokens")
_ROOMS = ("text", "encoding", "salience", "selection", "steps")
_LIBRARIES = ("icu4py", "rjieba")  # their data decides where sentences and words end


def recipe(settings: Settings, model_revision: str, profile_digest: str) -> dict[str, Any]:
    """A model or profile counts by its content, so moving its file changes nothing."""
    names = [*names_in(SUMMARY_GROUPS), "text_column", "title_column", "query_column", "group_by"]
    chosen = {name: getattr(settings, name) for name in names if name not in _NOT_IN_RECIPE}
    profile = profile_digest if settings.pick == "salience" or settings.keywords else None
    method = method_digest(Path(clustersum.__file__).parent)
    whole = chosen | {"model": model_revision, "profile": profile, "method": method}
    return json.loads(json.dumps(whole))  # as it will read back


@cache
def method_digest(package: Path) -> str:
    """Of the code that chooses sentences, without its comments and layout."""
    files = sorted(file for room in _ROOMS for file in (package / room).rglob("*.py"))
    code = [ast.unparse(ast.parse(file.read_bytes())) for file in files]
    return hashlib.sha256("\0".join([*code, *map(version, _LIBRARIES)]).encode()).hexdigest()[:16]
