"""Exact-match accuracy of the splitter on JSON Lines files of `text` and `sentences`."""

import argparse
import json
from pathlib import Path

from clustersum.text.prose import read_prose
from clustersum.text.sentences import split_sentences


def sentences_of(text: str) -> list[str]:
    view = read_prose(text, verbatim=True).view
    return [text[slice(*view.origin(*span))] for span in split_sentences(view.text)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--show", type=int, default=0, help="print this many misses per file")
    options = parser.parse_args()
    for file in options.files:
        rows = [json.loads(line) for line in file.read_bytes().splitlines()]
        misses = []
        for row in rows:
            found = sentences_of(row["text"])
            if found != row["sentences"]:
                misses.append((found, row["sentences"]))
        print(f"{file.name}: {len(rows) - len(misses)}/{len(rows)}")
        for found, wanted in misses[: options.show]:
            print("  found ", [s for s in found if s not in wanted])
            print("  wanted", [s for s in wanted if s not in found])


if __name__ == "__main__":
    main()
