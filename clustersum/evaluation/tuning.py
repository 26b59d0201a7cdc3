"""Measures what fitting a profile gains, on documents that the fit did not see."""

import zlib

import numpy as np

from clustersum.evaluation.corpus import Example
from clustersum.evaluation.evaluate import Estimate, Summaries, summarize_examples
from clustersum.evaluation.fitting import fit_profile
from clustersum.evaluation.rouge import rouge
from clustersum.salience.profile import Profile
from clustersum.steps.resources import Resources

FOLDS = 4


def fold_of(example: Example, folds: int) -> int:
    """By content, so that copies of a document are never on both sides."""
    return zlib.crc32(example.text.encode()) % folds


def held_out_summaries(examples: list[Example], resources: Resources, base: Profile) -> Summaries:
    summaries: Summaries = [[] for _ in examples]
    for fold in range(FOLDS):
        tested = [n for n, example in enumerate(examples) if fold_of(example, FOLDS) == fold]
        rest = [example for example in examples if fold_of(example, FOLDS) != fold]
        profile = fit_profile(rest, resources.model.static, base) if rest and tested else base
        found = summarize_examples(
            [examples[n] for n in tested], resources.changed(resources.settings, profile)
        )
        for number, summary in zip(tested, found, strict=True):
            summaries[number] = summary
    return summaries


def cross_validated_gain(
    examples: list[Example], resources: Resources
) -> tuple[Estimate, Estimate]:
    """ROUGE-1 and ROUGE-2 of a tuned profile, less those of the profile in use."""
    tuned = held_out_summaries(examples, resources, resources.salience.profile)
    before = summarize_examples(examples, resources)
    after, untuned = (
        np.array(
            [
                rouge(" ".join(s), e.reference, ("rouge1", "rouge2"))
                for e, s in zip(examples, summaries, strict=True)
            ]
        )
        for summaries in (tuned, before)
    )
    gain = after - untuned
    return Estimate.of(gain[:, 0]), Estimate.of(gain[:, 1])
