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


def run(given: dict[str, Any]) -> None:
    as_json = given.pop("json", False)
    settings = load_settings(given, EVALUATION_GROUPS)
    examples = load_examples(settings, least=1)
    results = evaluate(examples, load_resources(settings))
    if as_json:
        print(
            json.dumps({"documents": len(examples), "methods": results}, default=asdict, indent=1)
        )
        return
    print(f"{len(examples):,} documents; F1 in points, with 95% bootstrap intervals\n")
    print(f"{'':11}", *(f"{heading:19}" for heading in _HEADINGS.values()), "words  redundancy")
    for method, scores in results.items():
        cells = (f"{_interval(scores[name]):19}" for name in _HEADINGS)
        print(
            f"{method:11}",
            *cells,
            f"{scores['words'].mean:5.0f}  {scores['redundancy'].mean:9.1f}%",
        )


def _interval(estimate: Estimate) -> str:
    return f"{estimate.mean:.1f} ({estimate.low:.1f}, {estimate.high:.1f})"
