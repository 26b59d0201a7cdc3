"""Scores the given settings beside the baselines, with bootstrap intervals."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clustersum.evaluation import baselines
from clustersum.evaluation.corpus import Example
from clustersum.evaluation.readability import has_junk, has_unmet_reference, rows_of
from clustersum.evaluation.rouge import METRICS, redundancy, rouge
from clustersum.selection.budget import Budget
from clustersum.steps.resources import Resources
from clustersum.summarizer import Summarizer
from clustersum.text.words import count_words, join_sentences

_RESAMPLES = 1000

Summaries = list[list[str]]  # the sentences of each example's summary


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float  # of the 95% interval
    high: float

    @classmethod
    def of(cls, values: np.ndarray) -> "Estimate":
        random = np.random.default_rng(0)
        means = [
            values[random.integers(len(values), size=len(values))].mean() for _ in range(_RESAMPLES)
        ]
        return cls(
            *(round(float(x), 2) for x in (values.mean(), *np.quantile(means, (0.025, 0.975))))
        )


def evaluate(examples: list[Example], resources: Resources) -> dict[str, dict[str, Estimate]]:
    """Method -> measure -> estimate. `rouge1_over_lead` and its kin are paired differences."""
    summaries = {"clustersum": summarize_examples(examples, resources)}
    summaries |= baseline_summaries(examples, summaries["clustersum"], resources)
    scores = {name: measure(examples, found, resources.budget) for name, found in summaries.items()}
    return {
        method: {name: Estimate.of(values) for name, values in table.items()}
        | {
            f"{m}_over_lead": Estimate.of(table[m] - scores["lead"][m])
            for m in METRICS
            if m in table
        }
        for method, table in scores.items()
    }


def summarize_examples(examples: Sequence[Example], resources: Resources) -> Summaries:
    queries = [e.query if resources.settings.pick == "salience" else None for e in examples]
    summaries = Summarizer.using(resources).batch(
        [e.text for e in examples], [e.title for e in examples], queries
    )
    return [summary.parts for summary in summaries]


def baseline_summaries(
    examples: list[Example], ours: Summaries, resources: Resources
) -> dict[str, Summaries]:
    settings = resources.settings
    by_budget_alone = resources.budget and not (settings.sentences or settings.ratio)
    counts = [
        len(e.document.texts) if by_budget_alone else max(1, len(s))
        for e, s in zip(examples, ours, strict=True)
    ]
    methods = {"lead": baselines.lead, "random": baselines.random, "oracle": baselines.oracle}
    if not examples[0].reference:
        return {
            "lead": [
                baselines.lead(e, n, resources.budget)
                for e, n in zip(examples, counts, strict=True)
            ]
        }
    found = {
        name: [
            method(e, count, resources.budget) for e, count in zip(examples, counts, strict=True)
        ]
        for name, method in methods.items()
    }
    by_count = defaultdict(list)
    for number, count in enumerate(counts):
        by_count[None if by_budget_alone else count].append(number)
    centre: Summaries = [[] for _ in examples]
    for sentences, numbers in by_count.items():
        plain = replace(
            settings, pick="nearest", query=None, keep_first=False, ratio=None, sentences=sentences
        )
        summaries = summarize_examples([examples[n] for n in numbers], resources.changed(plain))
        for number, summary in zip(numbers, summaries, strict=True):
            centre[number] = summary
    return {
        "lead": found["lead"],
        "random": found["random"],
        "centre": centre,
        "oracle": found["oracle"],
    }


def measure(
    examples: Sequence[Example], summaries: Summaries, budget: Budget
) -> dict[str, np.ndarray]:
    """Each measure's value for each example. Shares are in percent."""
    values = defaultdict(list)
    for example, parts in zip(examples, summaries, strict=True):
        rows = rows_of(example, parts)
        own = (
            dict(zip(METRICS, rouge(" ".join(parts), example.reference), strict=True))
            if example.reference
            else {}
        )
        own |= {
            "words": sum(map(count_words, parts)),
            "sentences": len(parts),
            "redundancy": redundancy(parts),
            "unmet_references": 100 * has_unmet_reference(example, rows),
            "junk": 100 * has_junk(example, rows),
        }
        if budget:
            own["budget_used"] = 100 * (budget.costs([join_sentences(parts)]) / budget.limits).max()
        for name, value in own.items():
            values[name].append(value)
    return {name: np.array(found) for name, found in values.items()}
