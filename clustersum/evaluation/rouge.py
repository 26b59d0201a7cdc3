"""ROUGE through rouge-score: English lower-cased and stemmed, Chinese by character."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from nltk.stem.porter import PorterStemmer
from rouge_score.rouge_scorer import RougeScorer

from clustersum.memo import Memo
from clustersum.text.words import UNSPACED, normalize

METRICS = ("rouge1", "rouge2", "rougeL")

_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_STEMMER = PorterStemmer()
_STEMS = Memo(lambda word: _STEMMER.stem(word) if len(word) > 3 else word)


def tokenize(text: str) -> list[str]:
    return list(map(_STEMS.__getitem__, _TOKEN.findall(normalize(text).lower())))


class _Tokenizer:
    tokenize = staticmethod(tokenize)  # rouge-score's own drops Chinese


def rouge(summary: str, reference: str, metrics: Sequence[str] = METRICS) -> list[float]:
    """F1 in points, for each metric."""
    scores = RougeScorer(metrics, tokenizer=_Tokenizer()).score(reference, summary)
    return [100 * scores[metric].fmeasure for metric in metrics]


def grams(tokens: list[str]) -> Counter[object]:
    """Words and word pairs together."""
    return Counter([*tokens, *pairwise(tokens)])


def redundancy(sentences: Sequence[str]) -> float:
    """The percentage of a summary's word pairs that an earlier sentence of it already has."""
    seen: set[tuple[str, str]] = set()
    repeated = total = 0
    for sentence in sentences:
        pairs = set(pairwise(tokenize(sentence)))
        repeated += len(pairs & seen)
        total += len(pairs)
        seen |= pairs
    return 100 * repeated / max(1, total)
