"""Converts the models of these configuration files, and puts them in a Python environment."""

import argparse
import filecmp
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from clustersum.config import load_settings
from clustersum.encoding.bundle import pack_bundle
from clustersum.encoding.manifest import Manifest
from clustersum.errors import ClustersumError, UsageError
from clustersum.settings import Settings


def pack(settings: Settings, environment: Path, torch: str | None) -> set[Path]:
    """With the static form too, so that `--preset fast` works from any archive."""
    if settings.device == "auto":
        on_card = torch == "cuda" and settings.precision != "int8"
        settings = replace(settings, device="cuda" if on_card else "cpu")
    bundle = pack_bundle(settings, environment)
    if Manifest.read(bundle).engine == "torch" and not torch:
        raise UsageError(f"{settings.model} runs on torch here; add TORCH={settings.device}")
    return {bundle, pack_bundle(replace(settings, encoder="static"), environment)}


def link_copies(bundles: set[Path]) -> None:
    """Two forms of a model share its token table, which is most of each."""
    for one, other in combinations(sorted(bundles), 2):
        for name in filecmp.cmpfiles(one, other, [f.name for f in one.iterdir()], shallow=False)[0]:
            (other / name).unlink()
            (other / name).hardlink_to(one / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path)
    parser.add_argument("configs", nargs="+")
    parser.add_argument("--torch", choices=("cpu", "cuda"), help="where the executors run torch")
    given = parser.parse_args()
    bundles: set[Path] = set()
    try:
        for config in given.configs:
            bundles |= pack(load_settings({"config": config}), given.environment, given.torch)
    except ClustersumError as error:
        sys.exit(f"clustersum: {error}")
    link_copies(bundles)


if __name__ == "__main__":
    main()
