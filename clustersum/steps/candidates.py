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
    text: str
    words: int
    score: float
    priority: float | None  # None: not to be chosen, and listed only for its vector
    topic: int
    keywords: dict[str, float] | None


@dataclass
class Shortlisted:
    status: str = "ok"
    detail: str | None = None
    sentence_count: int | None = None
    count: int = 0  # clusters to form
    most: int = 0  # sentences to take at most
    candidates: list[Candidate] = field(default_factory=list)
    embed: bool = False  # whether the candidates still need vectors
    vectors: np.ndarray | None = None


def failure_detail(step: str, error: Exception) -> str:
    """Raises a machine's fault again, so that Spark tries the task elsewhere."""
    if is_machine_fault(error):
        raise error
    return f"{type(error).__name__} in {step}: {first_line(error)}"
