"""A blind reading of our three sentences against the first three: writes a sheet, or scores it."""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

from benchmarks.corpora import is_held_out
from benchmarks.processes import read_texts
from clustersum import Summarizer
from clustersum.text.document import read_document
from clustersum.text.words import join_sentences

_SHARES = {"en_cnn": 1, "en_cnndm": 1, "en_xsum": 1, "en_bbc": 1, "zh_thucnews": 4}  # in eighths
_LEAST_SENTENCES, _MOST_CHARACTERS = 5, 6000
_BRIEF = """Each article has two summaries, A and B. Which would a busy reader prefer? A good one
states the main fact and its outcome, reads on its own, never misleads and makes each point once.
Write verdicts.txt beside this file, with a line for each article: its number; A, B or tie; and
which are outright bad: A, B, both or none. For example: 7 A none
"""


def write(folder: Path, data: Path, count: int, seed: int) -> None:
    chance, texts = random.Random(seed), []
    for name, share in _SHARES.items():
        fresh = [t for t in read_texts(data / f"{name}.parquet") if is_held_out(t)]
        fresh = [
            t
            for t in fresh
            if len(t) < _MOST_CHARACTERS and len(read_document(t).texts) >= _LEAST_SENTENCES
        ]
        texts += chance.sample(fresh, count * share // 8)
    chance.shuffle(texts)
    sheet, key = [_BRIEF], []
    for number, summary in enumerate(Summarizer(sentences=3).batch(texts)):
        # In reading form too, so that no dateline gives the first sentences away.
        document = read_document(texts[number])
        sentences = list(map(document.read, range(len(document.texts))))
        pair = [str(summary), join_sentences(sentences[:3])]
        key.append(chance.choice("AB"))
        first, second = pair if key[-1] == "A" else reversed(pair)
        sheet.append(
            f"=== {number}\nARTICLE: {join_sentences(sentences)}\nA: {first}\nB: {second}\n"
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "sheet.txt").write_text("\n".join(sheet), encoding="utf-8")
    folder.with_suffix(".key").write_text(json.dumps(key))  # outside the reader's folder
    (folder / "verdicts.txt").unlink(missing_ok=True)


def score(folder: Path) -> None:
    key, tally = json.loads(folder.with_suffix(".key").read_text()), Counter[str]()
    for line in (folder / "verdicts.txt").read_text().strip().splitlines():
        number, preferred, bad = line.split()[:3]
        names = {side: "ours" if side == key[int(number)] else "first sentences" for side in "AB"}
        tally[f"{names[preferred]} preferred" if preferred in names else "tie"] += 1
        tally.update(f"{name} bad" for side, name in names.items() if bad in (side, "both"))
    print(", ".join(f"{name}: {count}" for name, count in sorted(tally.items())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("write", "score"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--articles", type=int, default=80)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.action == "write":
        write(options.folder, options.data, options.articles, options.seed)
    else:
        score(options.folder)


if __name__ == "__main__":
    main()
