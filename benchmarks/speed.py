"""The job beside the stock and the tuned peer on local[2], then the encoder and one article."""

import argparse
import random
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.peers import encoders
from benchmarks.processes import BIN, measure, read_texts, run_job, write_corpus
from clustersum.config import load_settings
from clustersum.encoding.bundle import prepare_bundle
from clustersum.steps.resources import Model

_START_UP_DOCUMENTS = 8
# A slow job gets less text, so that each runs for a similar time.
_TEXT_SHARES = {"stock": 0.2, "tuned": 1, "default": 4, "fast": 32}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="Parquet with a text column")
    parser.add_argument("--jobs", default="stock,tuned,default,fast")
    parser.add_argument("--megabytes", type=float, default=2, help="text for the tuned peer")
    parser.add_argument("--rounds", type=int, default=1, help="the best round counts")
    parser.add_argument("--jobs-only", action="store_true")
    options = parser.parse_args()
    encoders.export()
    for preset in ("default", "fast"):
        prepare_bundle(load_settings({"preset": preset}))
    with tempfile.TemporaryDirectory() as scratch:
        for corpus in options.corpora:
            texts = read_texts(corpus)
            random.Random(0).shuffle(texts)
            length = np.mean([len(text) for text in texts])
            print(f"\n{corpus.name}: {length:,.0f} characters a document")
            compare_jobs(
                texts, options.jobs.split(","), options.megabytes, options.rounds, Path(scratch)
            )
            if not options.jobs_only:
                compare_encoders(texts)
                compare_one_article(texts[0], Path(scratch))


def compare_jobs(
    texts: list[str], kinds: list[str], megabytes: float, rounds: int, scratch: Path
) -> None:
    sizes = np.cumsum([len(text.encode()) for text in texts])
    few = write_corpus(texts[:_START_UP_DOCUMENTS], scratch / "few.parquet")
    print("job      documents  start-up s  documents/s  x tuned  x stock  worker MB")
    rates: dict[str, float] = {}
    for kind in kinds:
        count = max(
            int(sizes.searchsorted(megabytes * 1e6 * _TEXT_SHARES[kind])), 3 * _START_UP_DOCUMENTS
        )
        count = min(count, len(texts))
        many = write_corpus(texts[:count], scratch / "many.parquet")
        runs = [
            [run_job(kind, source, scratch / "out") for source in (few, many)]
            for _ in range(rounds)
        ]
        start_up, whole = (min(run[n].seconds for run in runs) for n in (0, 1))
        # By bytes, as each job had other documents.
        done = (sizes[count - 1] - sizes[:_START_UP_DOCUMENTS][-1]) * len(texts) / sizes[-1]
        rates[kind] = done / max(whole - start_up, 0.01)
        ratios = (f"{rates[kind] / rates.get(peer, np.nan):8.1f}" for peer in ("tuned", "stock"))
        worker = max(run[1].megabytes["worker"] for run in runs)
        print(
            f"{kind:8} {count:9} {start_up:11.1f} {rates[kind]:12.1f}",
            *ratios,
            f"{worker:10}",
            flush=True,
        )


def compare_encoders(texts: list[str]) -> None:
    sentences = [sentence for text in texts[:300] for sentence in encoders.split(text)][:2000]
    settings = load_settings({})
    ours, exact = (
        Model(prepare_bundle(form), form, threads=1).transformer
        for form in (settings, replace(settings, precision="fp32"))
    )
    expected, tokens = exact.encode(sentences), sum(map(len, ours.tokenize(sentences)))
    contenders = {"tuned": encoders.tuned(), "clustersum": ours.encode}
    rates, worst = dict.fromkeys(contenders, 0.0), {}
    for _ in range(3):
        for name, encode in contenders.items():
            start = time.process_time()
            found = encode(sentences)
            rates[name] = max(rates[name], tokens / (time.process_time() - start))
            norms = np.linalg.norm(found, axis=1) * np.linalg.norm(expected, axis=1)
            worst[name] = ((found * expected).sum(axis=1) / norms).min()
    for name, rate in rates.items():
        speed = f"{rate:,.0f} tokens/s ({rate / rates['tuned']:.2f}x)"
        print(f"encoder {name}: {speed}, worst cosine {worst[name]:.4f}")


def compare_one_article(text: str, scratch: Path) -> None:
    article = scratch / "article.txt"
    article.write_text(text, encoding="utf-8")
    script, ours = (
        min(measure(*command).seconds for _ in range(3))
        for command in (
            (sys.executable, "benchmarks/peers/script.py", article),
            (BIN / "clustersum", "text", article, "--sentences", 3),
        )
    )
    print(f"one article: {ours:.2f} s, {ours / script:.2f} of the script's {script:.2f} s")


if __name__ == "__main__":
    main()
