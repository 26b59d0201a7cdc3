"""clustersum tune."""

from pathlib import Path
from typing import Any

from clustersum.cli.examples import load_examples
from clustersum.cli.targets import writable
from clustersum.config import load_settings
from clustersum.errors import UsageError
from clustersum.evaluation.fitting import fit_profile
from clustersum.evaluation.tuning import FOLDS, cross_validated_gain
from clustersum.settings import EVALUATION_GROUPS
from clustersum.summarizer import load_resources

_LEAST_DOCUMENTS = 20
_ADVISED_DOCUMENTS = 100


def run(given: dict[str, Any]) -> None:
    target: Path = writable(given.pop("profile_file"), own_start='{"format":"clustersum-profile"')
    from_scratch = given.pop("from_scratch", False)
    settings = load_settings(given, EVALUATION_GROUPS)
    if settings.pick != "salience":
        raise UsageError(f"pick {settings.pick} uses no profile; tune with pick salience")
    examples = load_examples(settings, _LEAST_DOCUMENTS, needs_references=True)
    resources = load_resources(settings)
    base = None if from_scratch else resources.salience.profile
    target.write_text(
        fit_profile(examples, resources.model.static, base).to_json(), encoding="utf-8"
    )
    print(f"Wrote {target}, fitted to {len(examples):,} documents.", flush=True)
    if len(examples) < _ADVISED_DOCUMENTS:
        print(f"That is few: {_ADVISED_DOCUMENTS} or more give a steadier profile.")
    if from_scratch:
        return

    first, second = cross_validated_gain(examples, resources)
    before = settings.profile or "the default"
    print(f"Gain over {before}, cross-validated in {FOLDS} folds, with 95% intervals:")
    for name, gain in (("ROUGE-1", first), ("ROUGE-2", second)):
        print(f"  {name} {gain.mean:+.2f} ({gain.low:+.2f}, {gain.high:+.2f})")
    if first.low > 0:
        print(f"Use it with --profile {target}")
    else:
        print(
            f"There is no {'clear ' if first.mean > 0 else ''}gain on this corpus. Keep {before}."
        )
