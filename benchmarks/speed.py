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
# A peer gets about twenty seconds of work, and we get the whole corpus. No text is repeated.
_PEER_BYTES = {"stock": 200_000, "tuned": 1_200_000}
_PRESETS = ("default", "fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", help="Parquet with a text column; a+b joins two")
    parser.add_argument("--characters", type=int, help="cuts each text, for short documents")
    parser.add_argument("--jobs", default="stock,tuned,default,fast")
    parser.add_argument("--jobs-only", action="store_true")
    options = parser.parse_args()
    encoders.export()
    for preset in _PRESETS:
        prepare_bundle(load_settings({"preset": preset}))
    kinds = options.jobs.split(",")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        corpora = {name: read_texts(name, options.characters) for name in options.corpora}
        first = next(iter(corpora.values()))
        for name, texts in corpora.items():
            random.Random(0).shuffle(texts)
            print(f"\n{name}: {np.mean([len(text) for text in texts]):,.0f} characters a document")
            compare_jobs(texts, kinds, scratch)
            if not options.jobs_only:
                compare_encoders(texts)
        if not options.jobs_only:
            compare_one_article(first[0], scratch)


def compare_jobs(texts: list[str], kinds: list[str], scratch: Path) -> None:
    usual = np.mean([len(text.encode()) for text in texts])
    print("job      documents  documents/s  x tuned  x stock  worker MB  8 documents, s")
    rates: dict[str, float] = {}
    few = write_corpus(texts[:_START_UP_DOCUMENTS], scratch / "few.parquet")
    for kind in kinds:
        # Just before the job, as the machine's speed drifts.
        start_up = run_job(kind, few, scratch / "out").seconds
        documents = texts[: int(_PEER_BYTES[kind] / usual) if kind in _PEER_BYTES else None]
        run = run_job(kind, write_corpus(documents, scratch / "many.parquet"), scratch / "out")
        done = sum(len(text.encode()) for text in documents) / usual  # as each had other documents
        rates[kind] = done / max(run.seconds - start_up, 0.01)
        ratios = (
            f"{rates[kind] / rates[peer]:8.1f}" if peer in rates else " " * 8
            for peer in ("tuned", "stock")
        )
        memory = f"{run.megabytes['worker']:10} {start_up:15.1f}"
        print(f"{kind:8} {len(documents):9} {rates[kind]:12.1f}", *ratios, memory, flush=True)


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
