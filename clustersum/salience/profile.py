"""A salience profile: word statistics, three small models and known boilerplate, as plain JSON."""

import hashlib
import json
import math
import struct
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from clustersum.errors import UsageError, first_line
from clustersum.memo import Memo

FORMAT = "clustersum-profile"
VERSION = 2
SHIPPED = Path(__file__).with_name("salience.json")
RARITY_FLOOR = 0.01  # the share of documents that an unlisted word is taken to be in

_PERSONAL = frozenset("i we you my our me us your 我 我们 你 你们 咱们 大家 我們 你們".split())


def rarity(share: float) -> float:
    return math.log((1 + RARITY_FLOOR) / (share + RARITY_FLOOR))


def share_of(rarities: np.ndarray) -> np.ndarray:
    return (1 + RARITY_FLOOR) * np.exp(-rarities) - RARITY_FLOOR


def boilerplate_key(identity: str) -> str:
    """A hash, so that a profile holds no sentence of its corpus."""
    return hashlib.blake2b(identity.encode(), digest_size=6).hexdigest()


@dataclass
class Profile:
    # word -> [share of documents that have it, its own log-odds of being in a reference,
    # and what it adds to its sentence's score]
    words: dict[str, list[float]]
    boilerplate: frozenset[str] = frozenset()
    # Logistic regression: is a word in the reference? Feature name -> weight.
    word_model: dict[str, float] = field(default_factory=dict)
    # One hidden layer: how good is a sentence? Feature name -> a weight for each hidden unit.
    hidden: dict[str, list[float]] = field(default_factory=dict)
    output: list[float] = field(default_factory=list)
    # How good is a whole summary? Term -> weight.
    choice: dict[str, float] = field(default_factory=dict)

    @classmethod
    def load(cls, path: str | Path | None) -> "Profile":
        try:
            return cls.from_json(Path(path or SHIPPED).read_text(encoding="utf-8-sig"))
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise UsageError(
                f"cannot read profile {path} ({first_line(error)}); make one with clustersum tune"
            ) from None

    @classmethod
    def from_json(cls, text: str) -> "Profile":
        stored = json.loads(text)
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise ValueError("it is not a profile")
        if stored["version"] > VERSION:
            raise ValueError(f"its version is {stored['version']}, so upgrade clustersum")
        if stored["version"] == 1:  # it judged single sentences alone
            stored["words"] = {word: [*row, 0] for word, row in stored["words"].items()}
            stored["choice"] = json.loads(SHIPPED.read_bytes())["choice"]
        return cls(
            {word: [float(a), float(b), float(c)] for word, (a, b, c) in stored["words"].items()},
            frozenset(stored["boilerplate"]),
            dict(stored["word_model"]),
            dict(stored["hidden"]),
            list(stored["output"]),
            dict(stored["choice"]),
        )

    def to_json(self) -> str:
        stored = {
            "format": FORMAT,
            "version": VERSION,
            "word_model": self.word_model,
            "hidden": self.hidden,
            "output": self.output,
            "choice": self.choice,
            "boilerplate": sorted(self.boilerplate),
            "words": self.words,
        }
        return json.dumps(stored, ensure_ascii=False, separators=(",", ":")) + "\n"

    def digest(self) -> str:
        return hashlib.sha256(self.to_json().encode()).hexdigest()[:16]

    def describe(self, words: list[str]) -> np.ndarray:
        """Rows: rarity, own log-odds, length in words, is a number, is personal, is tiny, cue."""
        packed = b"".join(map(self._traits.__getitem__, words))
        return np.frombuffer(packed).reshape(len(words), -1).T

    @cached_property
    def _traits(self) -> Memo[bytes]:
        def pack(word: str) -> bytes:
            share, odds, cue = self.words.get(word, (0, 0, 0))
            han = "\u2e80" <= word[:1] <= "\u9fff"
            tiny = len(word) < (2 if han else 3)
            traits = (len(word) if han else 1, word[:1].isdigit(), word in _PERSONAL, tiny)
            return struct.pack("7d", rarity(share), odds, *traits, cue)

        return Memo(pack)
