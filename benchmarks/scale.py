"""Time and memory at 1x and 10x, with one huge document, on 1 and 2 executors, and of an update."""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.processes import Measured, extended, read_texts, run_job, write_corpus
from clustersum.settings import MAX_DOCUMENT_CHARACTERS

_CHECKS = ("size", "executors", "update")


def show(name: str, run: Measured, start_up: Measured) -> float:
    memory = ", ".join(f"{role} {size} MB" for role, size in run.megabytes.items())
    print(f"{name}: {run.seconds - start_up.seconds:.1f} s after start-up; {memory}", flush=True)
    return run.seconds - start_up.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--checks", default=",".join(_CHECKS))
    parser.add_argument("--documents", type=int, default=1000, help="at 1x")
    parser.add_argument("--update-documents", type=int, default=100_000)
    options = parser.parse_args()
    texts = read_texts(options.corpus)
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "out")

        def run(documents: list[str], *flags: str, **how: object) -> Measured:
            source = write_corpus(documents, Path(scratch, "in.parquet"))
            return run_job(options.preset, source, output, *flags, **how)

        many = extended(texts, 10 * options.documents)
        some, start_up = many[: options.documents], run(many[:16])
        if "size" in options.checks:
            show("1x", run(some), start_up)
            show("10x", run(many), start_up)
            huge = "\n".join(many)[:MAX_DOCUMENT_CHARACTERS]
            show("1x and one of 2 million characters", run([*some, huge]), start_up)
        if "executors" in options.checks:
            seconds = []
            for cores in (1, 2):
                # Pinned, as a lone executor's JVM and two workers would borrow the idle core.
                how = {
                    "master": f"local-cluster[{cores},1,1024]",
                    "prefix": ("taskset", "-c", f"0-{cores - 1}"),
                }
                seconds.append(
                    show(
                        f"{cores} executors",
                        run(many[: 2 * len(some)], **how),
                        run(many[:16], **how),
                    )
                )
            print(f"2 executors against 1: {seconds[0] / seconds[1]:.2f}x")
        if "update" in options.checks:
            corpus = extended(texts, options.update_documents)
            full = show("full run", run(corpus), start_up)
            corpus[::100] = [f"Updated: {text}" for text in corpus[::100]]
            update = show("update of 1%", run(corpus, "--mode", "update"), start_up)
            record = json.loads(max((output / "_runs").glob("*.json")).read_bytes())
            print(f"{update / full:.1%} of a full run;", record["rows"], record["seconds"])


if __name__ == "__main__":
    main()
