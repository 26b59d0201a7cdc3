"""ROUGE and topic coverage beside the peers. No row is scored by a profile that saw it."""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from benchmarks.peers.libraries import bert_extractive, lexrank
from benchmarks.processes import read_texts
from clustersum.config import load_settings
from clustersum.evaluation import baselines
from clustersum.evaluation.corpus import Example, read_examples
from clustersum.evaluation.evaluate import (
    Estimate,
    Summaries,
    baseline_summaries,
    summarize_examples,
)
from clustersum.evaluation.fitting import fit_profile
from clustersum.evaluation.rouge import rouge
from clustersum.evaluation.tuning import fold_of
from clustersum.salience.profile import Profile
from clustersum.settings import DEFAULT_MODEL
from clustersum.steps.resources import Resources
from clustersum.summarizer import Summarizer, load_resources
from clustersum.text.document import read_document
from clustersum.text.words import count_words

BUDGETS = {
    "en_cnn": 60, "en_xsum": 45, "en_multinews": 280, "en_papers": 140,
    "zh_lawbench": 160, "zh_lexeval": 150, "zh_meetings": 200,
}  # fmt: skip
GLUED = ("en_cnn", "en_xsum", "en_bbc", "zh_thucnews", "zh_lawbench")
_STORIES = 5


class Table:
    """ROUGE-1, ROUGE-2 and words of each method, less Lead's on the same documents."""

    def __init__(self) -> None:
        self.rows: dict[str, dict[str, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))

    def add(self, method: str, corpus: str, examples: list[Example], summaries: Summaries) -> None:
        for example, summary in zip(examples, summaries, strict=True):
            lead = baselines.lead(example, len(example.document.texts), BUDGETS[corpus])
            ours, leads = (
                [
                    *rouge(" ".join(s), example.reference, ("rouge1", "rouge2")),
                    sum(map(count_words, s)),
                ]
                for s in (summary, lead)
            )
            self.rows[method][corpus].append(
                np.array(leads) if method == "lead" else np.subtract(ours, leads)
            )

    def show(self) -> None:
        print("| Method | R-1 | R-2 | Words |", " | ".join(BUDGETS), "|")
        for method, corpora in self.rows.items():
            means = np.array([np.mean(corpora[corpus], axis=0) for corpus in BUDGETS])
            cells = (f"{value:+.1f}" for value in (*means.mean(axis=0), *means[:, 0]))
            print(f"| {method} |", " | ".join(cells), "|")
        for corpus, rows in self.rows["default"].items():
            print(
                corpus, Estimate.of(np.array(rows)[:, 0]), f"words {np.mean(rows, axis=0)[2]:+.1f}"
            )


def compare_rouge(folder: Path, resources: Resources, peer_rows: int) -> None:
    corpora = {}
    for number, name in enumerate(BUDGETS):
        rows = pq.read_table(folder / f"{name}.parquet").to_pylist()
        encoded = [(row["text"].encode(), None, row["reference"].encode()) for row in rows]
        corpora[name] = read_examples(encoded, resources.settings, number)
    static, table = resources.model.static, Table()

    def run(
        method: str, name: str, examples: list[Example], profile: Profile, **changes: str
    ) -> None:
        settings = replace(resources.settings, max_words=BUDGETS[name], **changes)
        table.add(
            method,
            name,
            examples,
            summarize_examples(examples, resources.changed(settings, profile)),
        )

    for fold in (0, 1):
        seen = {name: [e for e in rows if fold_of(e, 2) != fold] for name, rows in corpora.items()}
        profile = fit_profile([e for rows in seen.values() for e in rows], static, None)
        for name, rows in corpora.items():
            unseen = [e for e in rows if fold_of(e, 2) == fold]
            table.add("lead", name, unseen, [[]] * len(unseen))
            run("default", name, unseen, profile)
            if shared := [e for e in rows[:peer_rows] if fold_of(e, 2) == fold]:
                run("default, on the peers' rows", name, shared, profile)
            run("fast", name, unseen, profile, encoder="static")
            run("after tune", name, unseen, fit_profile(seen[name], static, profile))
    for name, rows in corpora.items():
        others = [e for other in corpora if other != name for e in corpora[other]]
        run("corpus left out", name, rows, fit_profile(others, static, None))
        if peer_rows:
            add_peers(table, name, rows[:peer_rows], resources)
    table.show()


def add_peers(table: Table, name: str, examples: list[Example], resources: Resources) -> None:
    budget = BUDGETS[name]
    plain = resources.changed(replace(resources.settings, max_words=budget))
    for method, summaries in baseline_summaries(examples, [[]] * len(examples), plain).items():
        if method != "lead":
            table.add(method, name, examples, summaries)
    documents = [example.document for example in examples]
    counts: list[int | None] = [max(1, round(budget / np.mean(d.words))) for d in documents]
    picks = bert_extractive(DEFAULT_MODEL, [d.texts for d in documents], counts)
    orders = {
        "bert-extractive-summarizer": [
            list(dict.fromkeys([*p, *range(len(d.texts))]))
            for p, d in zip(picks, documents, strict=True)
        ],
        "LexRank": [lexrank(document.texts) for document in documents],
    }
    for method, ranked in orders.items():
        filled = [
            baselines.in_order(e, order, len(order), budget)
            for e, order in zip(examples, ranked, strict=True)
        ]
        table.add(method, name, examples, filled)


def compare_coverage(folder: Path, resources: Resources, count: int, peer_rows: int) -> None:
    """The share of five glued stories that get one of five sentences."""
    random = np.random.default_rng(1)
    shares: dict[str, list[float]] = defaultdict(list)
    for name in GLUED:
        texts = read_texts(folder / f"{name}.parquet")
        groups = [
            [texts[n] for n in random.choice(len(texts), _STORIES, replace=False)]
            for _ in range(count)
        ]
        glued = [" ".join(group) for group in groups]
        starts = {}
        for method, changes, rows in (
            ("default", {}, count),
            ("fast", {"encoder": "static"}, count),
            ("centre", {"pick": "nearest"}, peer_rows),
        ):
            settings = replace(resources.settings, sentences=_STORIES, **changes)
            summaries = Summarizer.using(resources.changed(settings)).batch(glued[:rows])
            starts[method] = [[s.start for s in summary.sentences] for summary in summaries]
        documents = [read_document([text]) for text in glued[:peer_rows]]
        sentences = [document.texts for document in documents]
        picks = {
            "lead": [range(_STORIES)] * len(documents),
            "LexRank": [lexrank(texts)[:_STORIES] for texts in sentences],
            "bert-extractive-summarizer": bert_extractive(
                DEFAULT_MODEL, sentences, [_STORIES] * len(documents)
            )
            if peer_rows
            else [],
        }
        for method, chosen in picks.items():
            starts[method] = [
                [d.places[row][2] for row in rows]
                for d, rows in zip(documents, chosen, strict=True)
            ]
        for method, found in starts.items():
            edges = (np.cumsum([len(text) + 1 for text in group]) for group in groups)
            covered = [
                len(set(e.searchsorted(s, "right"))) for s, e in zip(found, edges, strict=False)
            ]
            shares[method].append(np.mean(covered or [np.nan]) / _STORIES)
    print("| Method | Mean |", " | ".join(GLUED), "|")
    for method, values in shares.items():
        print(f"| {method} |", " | ".join(f"{v:.2f}" for v in (np.mean(values), *values)), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--peer-rows", type=int, default=30, help="rows of each corpus for the slow peers"
    )
    parser.add_argument("--glued", type=int, default=100, help="glued documents of each corpus")
    options = parser.parse_args()
    resources = load_resources(load_settings({}))
    compare_rouge(options.folder, resources, options.peer_rows)
    compare_coverage(options.folder, resources, options.glued, options.peer_rows // 3)


if __name__ == "__main__":
    main()
