"""What a document's story is told by: its rare words, its opening and its phrases."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

import numpy as np

from clustersum.memo import Memo
from clustersum.salience.profile import Profile, share_of
from clustersum.segments import batches
from clustersum.steps.candidates import BATCH_SIZE, Request, failure_detail, size_of
from clustersum.steps.resources import Resources
from clustersum.text.bag import Bag
from clustersum.text.document import Document, Rejected, read_document
from clustersum.text.flaws import JUNK, find_flaws
from clustersum.text.furniture import CUES
from clustersum.text.shortening import shorten
from clustersum.text.words import is_chinese, join_sentences

_MOST_WORDS, _LEAST_RARITY = 128, 0.7
_EARLY, _DAMPING = 2.0, 0.7  # a word of the opening counts thrice, and repeats count less and less
_OPENING, _LONGEST_OPENING, _HAN_WIDTH = 160, 400, 3  # in letters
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


def fingerprints(requests: Iterable[Request], resources: Resources) -> Iterator[Fingerprint | None]:
    """None for a text that cannot be read. Summarizing it will say why."""
    for batch in batches(requests, size_of, BATCH_SIZE):
        documents = [_read(request, resources.settings.verbatim) for request in batch]
        found = _of(list(filter(None, documents)), resources.salience.profile)
        yield from (next(found) if document else None for document in documents)


def _read(request: Request, verbatim: bool) -> Document | None:
    try:
        return read_document(request.texts[0], request.titles[0], verbatim=verbatim)
    except Rejected:
        return None
    except Exception as error:
        failure_detail("fingerprint", error)
        return None


def _of(documents: list[Document], profile: Profile) -> Iterator[Fingerprint]:
    sentences = [text for document in documents for text in (document.title, *document.normalized)]
    bag = Bag(sentences, [len(document.texts) + 1 for document in documents])
    hashes = np.array(list(map(_HASHES.__getitem__, bag.spellings)))[bag.spelled]
    rarity = (profile.describe(bag.spellings)[0] * list(map(bool, bag.spellings)))[bag.spelled]
    early = 1 + _EARLY / (1 + (bag.texts.place - 1).clip(0) / 2)
    counts = bag.by_word(bag.counts * early[bag.rows]) ** _DAMPING
    weights, running, in_body = (
        counts * rarity,
        hashes[bag.running].astype(np.uint32),
        bag.texts.place > 0,
    )
    junk = np.zeros(bag.size, bool)
    junk[in_body] = find_flaws(documents, bag.having(CUES)[in_body])[:, JUNK].any(axis=1)
    for number, document in enumerate(documents):
        words, rows = bag.own_words.of(number), bag.texts.of(number)
        best = words.start + (-weights[words]).argsort(kind="stable")[:_MOST_WORDS]
        best = best[rarity[best] > _LEAST_RARITY]
        body = running[bag.ends[rows.start + 1] : bag.ends[rows.stop]]
        phrases = np.unique(np.convolve(body, _SCRAMBLES[:3, 0], "valid"), return_counts=True)[0]
        signature = (_SCRAMBLES * (phrases ^ phrases >> 15)).min(axis=1)
        yield Fingerprint(
            hashes[best], counts[best], share_of(rarity[best]), *_opening(document, junk[rows][1:]),
            len(phrases), signature.tobytes(),
        )  # fmt: skip


def _opening(document: Document, junk: np.ndarray) -> tuple[float, str, str]:
    """Whether it is Chinese, a sentence for a headline, and what to embed."""
    sentences = [document.texts[row] for row in junk.argsort(kind="stable")[:3]]
    chinese = is_chinese(" ".join(sentences))
    width, opening = _HAN_WIDTH if chinese else 1, [document.title] * bool(document.title)
    for sentence in sentences:
        opening += [sentence] * (sum(map(len, opening)) * width < _OPENING)
    headline = sentences[0]
    if len(headline) * width > _LONGEST_OPENING:
        headline = shorten(headline, lambda head: len(head) * width <= _LONGEST_OPENING)
    return float(chinese), headline, join_sentences(opening)[: _LONGEST_OPENING // width]
