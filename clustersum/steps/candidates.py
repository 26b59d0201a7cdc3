"""What passes from shortlisting to picking."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from clustersum.errors import first_line, is_machine_fault


class Candidate(NamedTuple):
    position: int  # among all the document's sentences
    source: int  # which text of a group
    start: int
    end: int
    text: str  # as it is read
    speaker: str
    verbatim: str | None  # None where it equals `text`
    shortened: int | None = None  # the length of `text` within the budget, if the whole exceeds it
    shortened_end: int | None = None
    score: float = 0
    rank: int | None = None  # None: not to be chosen, and listed only for its vector
    keywords: dict[str, float] | None = None

    @property
    def written(self) -> str:
        return self.verbatim or self.text

    def within_budget(self) -> "Candidate":
        if self.shortened is None or self.shortened_end is None:
            return self
        verbatim = self.written[: self.shortened_end - self.start]
        return self._replace(
            text=self.text[: self.shortened], verbatim=verbatim, end=self.shortened_end
        )


@dataclass
class Shortlisted:
    status: str = "ok"
    detail: str | None = None
    sentence_count: int | None = None
    count: int = 0  # picks, or clusters to form
    most: int = 0  # sentences to take at most
    clustered: bool = False  # whether the clusters decide how many are taken
    candidates: list[Candidate] = field(default_factory=list)
    embed: bool = False  # whether the candidates still need vectors
    vectors: np.ndarray | None = None


def failure_detail(step: str, error: Exception) -> str:
    """Raises a machine's fault again, so that Spark tries the task elsewhere."""
    if is_machine_fault(error):
        raise error
    return f"{type(error).__name__} in {step}: {first_line(error)}"
