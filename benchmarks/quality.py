"""ROUGE and topic coverage on corpora left out of the fitting, and what each stage adds."""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.corpora import BUDGETS, NEWS, OTHERS, TITLED, examples_of, fitted_rows, is_held_out
from benchmarks.peers.libraries import bert_extractive, lexrank
from clustersum.config import load_settings
from clustersum.evaluation import baselines
from clustersum.evaluation.corpus import Example
from clustersum.evaluation.evaluate import Summaries, summarize_examples
from clustersum.evaluation.fitting import fit_profile
from clustersum.evaluation.rouge import rouge
from clustersum.salience.profile import Profile
from clustersum.salience.terms import JUMPS, NEEDS
from clustersum.selection.budget import UNLIMITED
from clustersum.settings import DEFAULT_MODEL
from clustersum.steps.resources import Resources
from clustersum.summarizer import Summarizer, load_resources

# Left out together: the two CNN corpora have one source.
FOLDS = (
    ("en_cnn", "en_cnn_more", "zh_lawbench", "en_papers", "zh_calls"),
    ("en_cnndm", "zh_lexeval", "en_meetings", "zh_papers"),
    ("en_xsum", "en_multinews", "en_mail", "zh_meetings"),
)
GLUED = ("en_cnn", "en_xsum", "en_bbc", "zh_thucnews", "zh_lawbench")
STAGES = {
    "jumps and references": (*JUMPS, *NEEDS),
    "repeats": ("repeat", "likeness"),
    "topics": ("same_topic", "same_passage", "likeness*spread"),
}
_STORIES = 5

Corpora = dict[str, list[Example]]


def rouge1(examples: list[Example], summaries: Summaries) -> float:
    pairs = zip(examples, summaries, strict=True)
    return float(np.mean([rouge(" ".join(s), e.reference, ("rouge1",))[0] for e, s in pairs]))


def changed(resources: Resources, profile: Profile | None = None, **settings: Any) -> Resources:
    return resources.changed(replace(resources.settings, **settings), profile)


def over_lead(examples: list[Example], summaries: Summaries, resources: Resources) -> float:
    """Lead gets the same budget, or the same number of sentences."""
    counts = [
        len(e.document.texts) if resources.budget else len(s)
        for e, s in zip(examples, summaries, strict=True)
    ]
    leads = [baselines.lead(e, n, resources.budget) for e, n in zip(examples, counts, strict=True)]
    return rouge1(examples, summaries) - rouge1(examples, leads)


def show(title: str, rows: dict[str, dict[str, float]]) -> None:
    print(f"\n| {title} |", " | ".join(rows), "|")
    lines = {"News": NEWS, **{n: [n] for n in NEWS}, "Others": OTHERS, **{n: [n] for n in OTHERS}}
    for label, names in lines.items():
        means = (np.mean([gains.get(name, np.nan) for name in names]) for gains in rows.values())
        print(
            f"| {label} |",
            " | ".join("" if np.isnan(mean) else f"{mean:+.1f}" for mean in means),
            "|",
            flush=True,
        )


def left_out(folder: Path, corpora: Corpora, resources: Resources, rows: int) -> None:
    fitted = {name: fitted_rows(folder, name) for name in (*BUDGETS, *TITLED)}
    gains: dict[str, dict[str, float]] = defaultdict(dict)
    for fold in FOLDS:
        others = [example for name in fitted if name not in fold for example in fitted[name]]
        profile = fit_profile(others, resources.model.static, None)
        for name in fold:
            examples = corpora[name][:rows]
            for label, length in (
                ("At its budget", BUDGETS[name]),
                ("At the default length", None),
            ):
                own = changed(resources, profile, max_words=length)
                gains[label][name] = over_lead(examples, summarize_examples(examples, own), own)
    show("Corpus left out", gains)


def held_out(corpora: Corpora, resources: Resources, rows: int, peer_rows: int) -> None:
    gains: dict[str, dict[str, float]] = defaultdict(dict)
    for name, budget in BUDGETS.items():
        examples = [e for e in corpora[name] if is_held_out(e.text)][:rows]
        own = changed(resources, max_words=budget)
        gains["Rows held out"][name] = over_lead(examples, summarize_examples(examples, own), own)
        for method, summaries in peers(examples[:peer_rows], own).items() if name in NEWS else ():
            gains[method][name] = over_lead(examples[:peer_rows], summaries, own)
    show("Shipped profile", gains)
    examples = [e for e in corpora["en_cnndm"] if is_held_out(e.text)]
    ours = summarize_examples(examples, changed(resources, sentences=3))
    leads = [baselines.lead(e, 3, UNLIMITED) for e in examples]
    three, lead = rouge1(examples, ours), rouge1(examples, leads)
    print(f"\nCNN/DailyMail, 3 sentences: {three:.1f}; Lead {lead:.1f}")
    for name in NEWS:
        examples = [e for e in corpora[name] if is_held_out(e.text)][:rows]
        ours = summarize_examples(examples, changed(resources, max_chars=140))
        starts = [[" ".join(e.document.texts)[:140]] for e in examples]
        print(f"{name}, 140 characters: {rouge1(examples, ours) - rouge1(examples, starts):+.1f}")


def peers(examples: list[Example], resources: Resources) -> dict[str, Summaries]:
    documents, words = [example.document for example in examples], resources.settings.max_words or 1
    counts: list[int | None] = [max(1, round(words / np.mean(d.words))) for d in documents]
    picks = bert_extractive(DEFAULT_MODEL, [d.texts for d in documents], counts)
    orders = {
        "bert-extractive-summarizer": [
            list(dict.fromkeys([*p, *range(len(d.texts))]))
            for p, d in zip(picks, documents, strict=True)
        ],
        "LexRank": [lexrank(document.texts) for document in documents],
    }
    return {"Ours, on the peers' rows": summarize_examples(examples, resources)} | {
        method: [
            baselines.in_order(e, o, len(o), resources.budget)
            for e, o in zip(examples, ranked, strict=True)
        ]
        for method, ranked in orders.items()
    }


def coverage(
    corpora: Corpora, resources: Resources, count: int, sentences: int | str = _STORIES
) -> list[float]:
    """For each corpus, the share of five glued stories that get a sentence."""
    random, shares = np.random.default_rng(2), []
    summarizer = Summarizer.using(changed(resources, sentences=sentences))
    for name in GLUED:
        texts = [e.text for e in corpora[name] if is_held_out(e.text)]
        groups = [
            [texts[n] for n in random.choice(len(texts), _STORIES, replace=False)]
            for _ in range(count)
        ]
        covered = []
        for group, summary in zip(groups, summarizer.batch(map(" ".join, groups)), strict=True):
            edges = np.cumsum([len(text) + 1 for text in group])
            covered.append(
                len(set(edges.searchsorted([s.start for s in summary.sentences], "right")))
            )
        shares.append(float(np.mean(covered)) / _STORIES)
    return shares


def stages(corpora: Corpora, resources: Resources, rows: int, glued: int) -> None:
    profile = resources.salience.profile
    plain = {word: [share, odds, 0.0] for word, (share, odds, _) in profile.words.items()}
    variants = {
        "nothing": resources,
        "the network": changed(resources, replace(profile, output=[0.0] * len(profile.output))),
        "cue words": changed(resources, replace(profile, words=plain)),
        **{
            stage: changed(
                resources, replace(profile, choice=profile.choice | dict.fromkeys(terms, 0.0))
            )
            for stage, terms in STAGES.items()
        },
        "the transformer": changed(resources, encoder="static"),
    }
    held = {name: [e for e in corpora[name] if is_held_out(e.text)][:rows] for name in BUDGETS}
    before: Summaries = []
    print("\n| Switched off | Summaries changed | News | Others | Coverage |")
    for stage, variant in variants.items():
        gains, found = {}, []
        for name, examples in held.items():
            own = changed(variant, max_words=BUDGETS[name])
            found += (summaries := summarize_examples(examples, own))
            gains[name] = over_lead(examples, summaries, own)
        before = before or found
        share = np.mean([one != other for one, other in zip(before, found, strict=True)])
        means = (f"{np.mean([gains[name] for name in names]):+.1f}" for names in (NEWS, OTHERS))
        print(
            f"| {stage} | {share:.1%} |",
            " | ".join(means),
            f"| {np.mean(coverage(corpora, variant, glued)):.2f} |",
            flush=True,
        )
    for sentences in (_STORIES, "auto"):
        shares = coverage(corpora, resources, glued, sentences)
        print(
            f"Coverage, sentences {sentences}:",
            *(f"{n} {s:.2f}" for n, s in zip(GLUED, shares, strict=True)),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--checks", default="left-out,held-out,stages")
    parser.add_argument("--rows", type=int, default=300, help="at most, of each corpus")
    parser.add_argument("--peer-rows", type=int, default=14, help="of each news corpus")
    parser.add_argument("--glued", type=int, default=60, help="glued documents of each corpus")
    options = parser.parse_args()
    resources = load_resources(load_settings({}))
    corpora = {name: examples_of(options.folder, name) for name in (*BUDGETS, *TITLED)}
    if "left-out" in options.checks:
        left_out(options.folder, corpora, resources, options.rows)
    if "held-out" in options.checks:
        held_out(corpora, resources, options.rows, options.peer_rows)
    if "stages" in options.checks:
        stages(corpora, resources, options.rows // 2, options.glued)


if __name__ == "__main__":
    main()
