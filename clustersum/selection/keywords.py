"""The words that mark a cluster."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from clustersum.salience.features import Features
from clustersum.salience.profile import rarity
from clustersum.text.words import HAS_HAN, terms

_PER_SENTENCE = 12
_PER_CLUSTER = 5
_NEIGHBOURS = 2
_LEAST_RARITY = 1.3  # in about a quarter of all documents
_JIEBA_MEDIAN = 11.95


def words_around(features: Features, row: int) -> dict[str, float]:
    """A pick stands for the sentences most like it, so their words count too, for less."""
    weights = Counter(weigh_words(features, row))
    likeness = (features.directions @ features.directions[row]).round(5)
    for other in (-likeness).argsort(kind="stable")[: 1 + _NEIGHBOURS].tolist():
        if other != row and likeness[other] > 0:
            weights.update({word: w / 2 for word, w in weigh_words(features, other).items()})
    return dict(weights.most_common(_PER_SENTENCE))


def weigh_words(features: Features, row: int) -> dict[str, float]:
    """A sentence's telling words, weighted by TF-IDF over its whole document."""
    bag, weights = features.bag, {}
    written = terms(features.document.normalized[row])
    for word, stem in zip(written, bag.sentences[row], strict=False):
        number = bag.numbers[stem]
        han = bool(HAS_HAN.match(word))
        weight = features.rarity[number]
        if weight >= _LEAST_RARITY and len(word) > (1 if han else 2) and not word[0].isdigit():
            if han:  # jieba's table knows far more Chinese words than a profile does
                weight = min(weight, rarity(0) * (_jieba_idf().get(word, _JIEBA_MEDIAN) - 2.5) / 7)
            weights[stem] = (word, float(weight * math.sqrt(features.sentence_counts[number])))
    return dict(sorted(weights.values(), key=lambda pair: -pair[1])[:_PER_SENTENCE])


def cluster_keywords(
    weighted: Sequence[dict[str, float]], labels: Sequence[int], chosen: Sequence[int]
) -> list[list[str]]:
    """For each chosen row: words that weigh much in its cluster and little in the other picks'."""
    totals, told = Counter[str](), {labels[row] for row in chosen}
    by_cluster: dict[int, Counter[str]] = {}
    for words, label in zip(weighted, labels, strict=True):
        if label in told:
            totals.update(words)
            by_cluster.setdefault(label, Counter()).update(words)
    keywords = []
    for row in chosen:
        marks = {
            word: (weight + weighted[row].get(word, 0)) * weight / totals[word]
            for word, weight in by_cluster[labels[row]].items()
            if weight > 0
        }
        keywords.append(sorted(marks, key=lambda word: -round(marks[word], 4))[:_PER_CLUSTER])
    return keywords


@cache
def _jieba_idf() -> dict[str, float]:
    # Importing jieba.analyse would load a part-of-speech tagger as well.
    package = find_spec("jieba")
    assert package and package.origin
    table = Path(package.origin).with_name("analyse") / "idf.txt"
    cells = table.read_text(encoding="utf-8").split()
    return dict(zip(cells[::2], map(float, cells[1::2]), strict=True))
