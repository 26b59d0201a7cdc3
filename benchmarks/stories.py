"""Scores stories, groups and questions. With --scale, times stories beside summaries instead."""

import argparse
import random
import re
import string
import tempfile
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import count, islice
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from benchmarks.processes import read_texts, run_job, write_corpus
from clustersum import Summarizer
from clustersum.evaluation.rouge import rouge
from clustersum.text.lexicon import is_word

_UNRELATED = 300
_QUERY_BUDGETS = {"query_meetings": 70, "query_health": 190}
_NEWS = ("en_cnndm", "en_cnn_more", "en_cnn", "en_bbc")


def rows_of(folder: Path, name: str) -> list[dict[str, str]]:
    return pq.read_table(folder / f"{name}.parquet").to_pylist()


def b_cubed(found: Sequence[Hashable], true: Sequence[Hashable]) -> float:
    both = Counter(zip(found, true, strict=True))
    precision, recall = (
        sum(n * n / sizes[pair[side]] for pair, n in both.items()) / len(true)
        for side, sizes in enumerate(map(Counter, (found, true)))
    )
    return 2 * precision * recall / (precision + recall)


def stories(folder: Path, scratch: Path) -> None:
    unrelated = [row["text"] for row in rows_of(folder, "en_xsum")[-_UNRELATED:]]
    for name in ("stories_multinews", "stories_two_languages", "en_bbc", "zh_thucnews"):
        rows = rows_of(folder, name)
        others = unrelated[: len(rows)] if "story" in rows[0] else []
        source = write_corpus([row["text"] for row in rows] + others, scratch / "in.parquet")
        run_job("default", source, scratch / "out", job="stories")
        found = pq.read_table(scratch / "out").sort_by([("size", "descending")]).to_pylist()
        print(name, "largest stories:", *(row["size"] for row in found[:5]))
        if others:
            labels = dict(sorted((id, row["story"]) for row in found for id in row["ids"]))
            true = [*(row["story"] for row in rows), *range(len(others))]
            print(f"  B-cubed F1 {b_cubed(list(labels.values()), true):.3f}")
        for row in found[:3] if not others else ():
            print("  ", [rows[id]["title"] for id in row["ids"][:12]])


def groups(folder: Path, preset: str) -> None:
    references, texts = rows_of(folder, "en_multinews"), defaultdict(list)
    for row in rows_of(folder, "stories_multinews"):
        texts[int(row["story"][1:])].append(row["text"])
    summarizer = Summarizer(preset=preset, max_words=280)
    pairs = [(summarizer.group(texts[n]), references[n]["reference"]) for n in sorted(texts)]
    show(f"groups, {preset}", pairs)


def questions(folder: Path, preset: str) -> None:
    for name, budget in _QUERY_BUDGETS.items():
        rows, summarizer = rows_of(folder, name), Summarizer(preset=preset, max_words=budget)
        texts, references = ([row[key] for row in rows] for key in ("text", "reference"))
        for label, queries in (("with", [row["query"] for row in rows]), ("without", None)):
            summaries = summarizer.batch(texts, queries=queries)
            show(
                f"{name}, {preset}, {label} the question",
                list(zip(summaries, references, strict=True)),
            )


def show(label: str, pairs: Sequence[tuple[object, str]]) -> None:
    """The weights were chosen on the even rows."""
    scores = np.array([rouge(str(summary), wanted, ("rouge1",))[0] for summary, wanted in pairs])
    print(
        f"{label}: ROUGE-1 {scores.mean():.1f}, on the odd rows {scores[1::2].mean():.1f}",
        flush=True,
    )


def scale(folder: Path, sizes: list[int], preset: str, scratch: Path) -> None:
    """Further copies of the articles have their names and longer words in a cipher of their own."""
    texts = read_texts("+".join(f"{folder}/{name}.parquet" for name in _NEWS), 1200)

    def copy(number: int) -> list[str]:
        letters = string.ascii_lowercase
        cipher = str.maketrans(letters, "".join(random.Random(number).sample(letters, 26)))

        def coded(word: re.Match[str]) -> str:
            common = len(word[0]) < 7 and word[0].islower() and is_word(word[0])
            return word[0] if common else word[0].translate(cipher)

        return [re.sub("[A-Za-z]{4,}", coded, text) for text in texts] if number else texts

    for size in sizes:
        documents = list(islice((text for n in count() for text in copy(n)), size))
        source = write_corpus(documents, scratch / "in.parquet")
        plain, told = (
            run_job(preset, source, scratch / "out", job=j).seconds
            for j in ("summarize", "stories")
        )
        largest = max(pq.read_table(scratch / "out")["size"].to_pylist())
        print(
            f"{size:,}: summaries {plain:.0f} s, stories {told:.0f} s, the largest of {largest}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--checks", default="stories,groups,questions")
    parser.add_argument("--scale", type=int, nargs="+", metavar="DOCUMENTS")
    parser.add_argument("--preset", default="default", help="for --scale")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.scale:
            return scale(options.folder, options.scale, options.preset, Path(scratch))
        if "stories" in options.checks:
            stories(options.folder, Path(scratch))
    for check in (groups, questions):
        for preset in ("default", "fast") if check.__name__ in options.checks else ():
            check(options.folder, preset)


if __name__ == "__main__":
    main()
