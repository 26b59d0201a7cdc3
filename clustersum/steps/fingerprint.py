"""What a document's story is told by: its rare words, its opening and its phrases."""

from typing import NamedTuple
from zlib import crc32

import numpy as np

from clustersum.memo import Memo
from clustersum.salience.profile import share_of
from clustersum.steps.candidates import failure_detail
from clustersum.steps.resources import Resources
from clustersum.text.bag import Bag
from clustersum.text.document import Document, Rejected, read_document
from clustersum.text.flaws import FLAWS, find_flaws
from clustersum.text.shortening import shorten
from clustersum.text.words import is_chinese, join_sentences

_MOST_WORDS, _LEAST_RARITY = 128, 0.7
_EARLY, _DAMPING = 2.0, 0.7  # a word of the opening counts thrice, and repeats count less and less
_OPENING, _LONGEST_OPENING, _HAN_WIDTH = 160, 400, 3  # in letters
_JUNK = [FLAWS.index(name) for name in ("furniture", "fragment")]
_SCRAMBLES = np.random.RandomState(0).randint(2**31, size=(64, 1)).astype(np.uint32) * 2 + 1
_HASHES = Memo(lambda word: crc32(word.encode()) << 31 ^ crc32(word[::-1].encode(), 1))


class Fingerprint(NamedTuple):
    words: np.ndarray  # hashed
    counts: np.ndarray
    shares: np.ndarray  # of the profile's documents that have each word
    chinese: float
    headline: str  # a sentence, for want of a title
    opening: str  # to embed
    phrases: int  # runs of three words
    signature: bytes  # their MinHash


def fingerprint(text: object, title: object, resources: Resources) -> Fingerprint | None:
    """None for a text that cannot be read. Summarizing it will say why."""
    try:
        return _of(read_document(text, title, verbatim=resources.settings.verbatim), resources)
    except Rejected:
        return None
    except Exception as error:
        failure_detail("fingerprint", error)
        return None


def _of(document: Document, resources: Resources) -> Fingerprint:
    bag = Bag([document.title, *document.normalized])
    hashes = np.fromiter(map(_HASHES.__getitem__, bag.words), np.int64, len(bag.words))
    rarity = resources.salience.profile.describe(bag.words)[0] * list(map(bool, bag.words))
    early = 1 + _EARLY / (1 + (bag.rows - 1).clip(0) / 2)
    counts = bag.by_word(bag.counts * early) ** _DAMPING
    best = (-counts * rarity).argsort(kind="stable")[:_MOST_WORDS]
    best = best[rarity[best] > _LEAST_RARITY]

    running = hashes[bag.running[len(bag.sentences[0]) :]].astype(np.uint32)
    phrases = np.unique(np.convolve(running, _SCRAMBLES[:3, 0], "valid"))
    signature = (_SCRAMBLES * (phrases ^ phrases >> 15)).min(axis=1)

    junk = find_flaws(document, bag.sentences[1:])[:, _JUNK].any(axis=1)
    sentences = [document.texts[row] for row in junk.argsort(kind="stable")[:3]]
    chinese = is_chinese(" ".join(sentences))
    width, opening = _HAN_WIDTH if chinese else 1, [document.title] * bool(document.title)
    for sentence in sentences:
        opening += [sentence] * (sum(map(len, opening)) * width < _OPENING)
    headline = sentences[0]
    if len(headline) * width > _LONGEST_OPENING:
        headline = shorten(headline, lambda head: len(head) * width <= _LONGEST_OPENING)
    return Fingerprint(
        hashes[best],
        counts[best],
        share_of(rarity[best]),
        float(chinese),
        headline,
        join_sentences(opening)[: _LONGEST_OPENING // width],
        len(phrases),
        signature.tobytes(),
    )
