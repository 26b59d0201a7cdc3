"""clustersum evaluate."""

import json
from dataclasses import asdict
from typing import Any

from clustersum.cli.examples import load_examples
from clustersum.config import load_settings
from clustersum.evaluation.evaluate import Estimate, evaluate
from clustersum.settings import EVALUATION_GROUPS
from clustersum.summarizer import load_resources

_HEADINGS = {
    "rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeL": "ROUGE-L",
    "rouge1_over_lead": "R-1 over Lead",
}  # fmt: skip
_READING = {
    "words": "words", "unmet_references": "unmet references", "junk": "junk",
    "redundancy": "redundancy", "budget_used": "budget used",
}  # fmt: skip


def run(given: dict[str, Any]) -> None:
    as_json = given.pop("json", False)
    settings = load_settings(given, EVALUATION_GROUPS)
    examples = load_examples(settings, least=1, needs_references=False)
    results = evaluate(examples, load_resources(settings))
    if as_json:
        print(
            json.dumps({"documents": len(examples), "methods": results}, default=asdict, indent=1)
        )
        return
    print(f"{len(examples):,} documents")
    if "rouge1" in results["lead"]:
        print("\nF1 in points, with 95% bootstrap intervals")
        print(f"{'':11}", *(f"{heading:19}" for heading in _HEADINGS.values()))
        for method, scores in results.items():
            print(f"{method:11}", *(f"{_interval(scores[name]):19}" for name in _HEADINGS))
    else:
        print("There are no references. For ROUGE, name a column: --reference-column title")
    shown = {name: heading for name, heading in _READING.items() if name in results["lead"]}
    print(f"\n{'':11}", *(f"{heading:>7} " for heading in shown.values()))
    for method, scores in results.items():
        cells = {
            n: f"{scores[n].mean:.0f}" if n == "words" else f"{scores[n].mean:.1f}%" for n in shown
        }
        print(f"{method:11}", *(f"{cells[n]:>{max(7, len(shown[n]))}} " for n in shown))


def _interval(estimate: Estimate) -> str:
    return f"{estimate.mean:.1f} ({estimate.low:.1f}, {estimate.high:.1f})"
