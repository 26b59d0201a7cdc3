"""What passes into shortlisting, and from there to picking."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from clustersum.errors import first_line, is_machine_fault


class Request(NamedTuple):
    """One text or a group's, as they came: they may be anything."""

    texts: Sequence[object]
    titles: Sequence[object]
    query: object = None
    grouped: bool = False


BATCH_SIZE = 1_000_000  # by `size_of`; about 200 articles are read and scored at once


def size_of(request: Request) -> int:
    return 1000 + sum(len(text) for text in request.texts if isinstance(text, str | bytes))


class Candidate(NamedTuple):
    position: int  # among all its text's sentences
    start: int
    end: int
    text: str  # as it is read
    speaker: str = ""
    verbatim: str | None = None  # None where it equals `text`
    source: int = 0  # which text of a group
    source_sentences: int = 0
    shortened: int | None = None  # the length of `text` within the budget, if the whole exceeds it
    shortened_end: int | None = None
    score: float = 0
    rank: int | None = None  # None: not to be chosen, and listed only for its vector
    keywords: dict[str, float] | None = None
    distinct: bool = False  # whether it is surely no paraphrase of another
    skipped: bool = False  # whether it goes without a vector for that
    # Where the choice waits for the vectors:
    worth: float = 0
    pairs: bytes | None = None  # float32: what it adds beside each ranked one of its source
    sound: bool = True  # whether it may top up a budget
    coverage: float = 0  # of the query's words
    naming: float = 0  # of the query's names

    @property
    def written(self) -> str:
        return self.verbatim or self.text

    @property
    def to_embed(self) -> str:
        return "" if self.skipped else self.text

    def within_budget(self) -> "Candidate":
        if self.shortened is None or self.shortened_end is None:
            return self
        verbatim = self.written[: self.shortened_end - self.start]
        return self._replace(
            text=self.text[: self.shortened], verbatim=verbatim, end=self.shortened_end
        )


Ranked = dict[int, dict[str, Any]]  # a text's rows in order of rank, with their Candidates' fields
QUERY = -1  # the position of the query, which is listed last, for its vector


@dataclass
class Shortlisted:
    status: str = "ok"
    detail: str | None = None
    sentence_count: int | None = None
    count: int = 0  # picks, or clusters to form
    most: int = 0  # sentences to take at most
    clustered: bool = False  # whether the clusters decide how many are taken
    wide: bool = False  # whether the choice is still to be made, among points
    candidates: list[Candidate] = field(default_factory=list)
    embed: bool = False  # whether the candidates still need vectors
    vectors: np.ndarray | None = None

    @property
    def has_query(self) -> bool:
        return self.candidates[-1].position == QUERY


def failure_detail(step: str, error: Exception) -> str:
    """Raises a machine's fault again, so that Spark tries the task elsewhere."""
    if is_machine_fault(error):
        raise error
    return f"{type(error).__name__} in {step}: {first_line(error)}"
