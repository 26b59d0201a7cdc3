"""Times each preset and algorithm in the library: a short document, a book, and a corpus."""

import argparse
import time

from benchmarks.processes import read_texts
from clustersum import Summarizer

VARIANTS = {
    "default": {},
    "fast": {"preset": "fast"},
    "max_words 200": {"max_words": 200},
    "ratio 0.2": {"ratio": 0.2},
    "gmm": {"algorithm": "gmm"},
    "pca 2": {"pca": 2},
    "sentences auto": {"sentences": "auto"},
    "keywords": {"keywords": True},
    "document vector": {"vectors": "document"},
    "classic-bert, default model": {"preset": "classic-bert", "precision": "auto"},
    "classic-albert, default model": {"preset": "classic-albert"},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--documents", type=int, default=100)
    options = parser.parse_args()
    texts = read_texts(options.corpus)
    inputs = ([texts[-1]], ["\n".join(texts)[:500_000]], texts[: options.documents])
    model = Summarizer().settings.model
    print(f"| Settings | One article | 500,000 characters | {options.documents} articles |")
    for name, settings in VARIANTS.items():
        summarizer, cells = Summarizer(model=model, **settings), []
        summarizer.batch(texts[-4:-1])  # loads the model
        for documents in inputs:
            start = time.monotonic()
            summaries = summarizer.batch(documents)
            cells.append(f"{time.monotonic() - start:.3f}")
            assert all(summary.status == "ok" for summary in summaries)
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
