"""How often an article keeps its summary when it is dressed as a page or wrapped as a PDF."""

import argparse
import html
import random
import re
import textwrap
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.processes import read_texts
from clustersum import Summarizer

_PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Today's top story | The Daily Example</title>
<style>body {{ font: 16px serif; }} .ad > p {{ color: grey; }}</style>
<script>window.data = []; if (a < b && c > d) {{ track("<p>Page view.</p>"); }}</script></head>
<body class="single has-sidebar">
<div id="cookie-bar">We value your privacy. <button>OK</button></div>
<header><a href="/">The Daily Example</a><nav><ul>{links}</ul></nav></header>
<div class="wrap"><div class="content"><h1>Today's top story</h1>
<div class="byline">By Sam Example, 4 January</div>
{body}
</div><div><h3>Most read</h3><ul>{links}</ul></div></div>
<footer><p>&copy; 2027 The Daily Example. All rights reserved.</p></footer></body></html>"""


def as_page(text: str, chance: random.Random) -> str:
    def paragraph(line: str) -> str:
        words = html.escape(line).split(" ")
        place = chance.randrange(len(words))
        words[place] = chance.choice(
            ["<em>{}</em>", '<a href="/x?a=1&b=2">{}</a>', "{}"][: 3 if len(words) > 5 else 1]
        ).format(words[place])
        return f"<p>{' '.join(words)}</p>"

    links = "".join(
        f'<li><a href="/{n}">Another story that readers liked, {n}</a>' for n in range(9)
    )
    lines = filter(None, map(str.strip, text.split("\n")))
    return _PAGE.format(links=links, body="\n".join(map(paragraph, lines)))


def wrapped(text: str, chance: random.Random, line_end: str = "\n") -> str:
    """Blank lines stay. Chinese is cut anywhere, and English at spaces and hyphens."""
    chinese = text.count(" ") < len(text) / 15
    width = chance.randint(25, 45) if chinese else chance.randint(55, 100)
    lines = []
    for line in text.split("\n"):
        cut = re.findall(f".{{1,{width}}}", line) if chinese else textwrap.wrap(line, width)
        lines += cut or [""]
    return line_end.join(lines)


DRESSES: dict[str, Callable[[str, random.Random], str]] = {
    "HTML page": as_page,
    "hard-wrapped": wrapped,
    "blank line after each": lambda text, chance: wrapped(text, chance, "\n\n"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--documents", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--preset", default="default")
    options = parser.parse_args()
    summarizer, chance = Summarizer(preset=options.preset), random.Random(options.seed)
    print("| Corpus |", " | ".join(DRESSES), "| Pages' time |")
    for corpus in options.corpora:
        texts = read_texts(corpus)
        texts = chance.sample(texts, min(len(texts), options.documents))
        forms = [texts, *([dress(text, chance) for text in texts] for dress in DRESSES.values())]
        summarizer.batch(texts)  # fills the word caches
        found, seconds = [], []
        for form in forms:
            start = time.process_time()
            found.append(["".join(str(summary).split()) for summary in summarizer.batch(form)])
            seconds.append(time.process_time() - start)
        same = (sum(map(str.__eq__, found[0], other)) / len(texts) for other in found[1:])
        print(
            f"| {corpus.stem} |",
            *(f"{share:.1%} |" for share in same),
            f"{seconds[1] / seconds[0]:.1f}x |",
        )


if __name__ == "__main__":
    main()
