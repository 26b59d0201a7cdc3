"""The type and range of one setting, and the check of a value against them."""

from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any

from clustersum.errors import UsageError

_KIND_NAMES = {int: "a whole number", float: "a number", str: "text", bool: "true or false"}


@dataclass(frozen=True)
class Option:
    group: str
    kind: type
    default: Any
    help: str
    words: tuple[str, ...] = ()
    least: float | None = None
    above: float | None = None
    most: float | None = None
    many: bool = False
    commas: bool = True  # whether "a,b" means two values
    filled: bool = False  # whether the list must hold a value

    @property
    def accepts(self) -> str:
        if self.words and self.kind is str:
            return "one of " + ", ".join(self.words)
        bounds = (("at least", self.least), ("above", self.above), ("at most", self.most))
        limits = " and ".join(f"{word} {bound}" for word, bound in bounds if bound is not None)
        return " or ".join([f"{_KIND_NAMES[self.kind]} {limits}".strip(), *self.words])

    @property
    def placeholder(self) -> str:
        kinds = (
            []
            if self.words and self.kind is str
            else [{int: "N", float: "X"}.get(self.kind, "TEXT")]
        )
        return "|".join([*kinds, *self.words]) + (",..." if self.many and self.commas else "")

    @property
    def shown_default(self) -> str:
        if self.kind is bool:
            return "on" if self.default else "off"
        return (
            ""
            if self.default is None
            else ",".join(map(str, self.default if self.many else [self.default]))
        )

    def parse(self, name: str, value: Any) -> Any:
        """The checked value, from Python, TOML or the text of a flag."""
        if value is None and self.default is None:
            return None
        if not self.many:
            return self._parse_one(name, value)
        items = list(value) if isinstance(value, list | tuple) else [value]
        if self.commas:
            items = [part for item in items for part in _split(item)]
        if self.filled and not items:
            raise UsageError(f"{name} is empty; give at least one value")
        return tuple(self._parse_one(name, item) for item in items)

    def _parse_one(self, name: str, value: Any) -> Any:
        given = fspath(value) if isinstance(value, PathLike) else value
        if isinstance(given, str) and given in self.words:
            return given
        try:
            return self._convert(given)
        except ValueError:
            raise UsageError(f"{name} is {given!r}; it must be {self.accepts}") from None

    def _convert(self, value: Any) -> Any:
        if self.kind in (str, bool):
            if not isinstance(value, self.kind) or self.words or value == "":
                raise ValueError
            return value
        numeric = Integral if self.kind is int else Real
        if isinstance(value, bool) or not isinstance(value, str | numeric):
            raise ValueError
        number = self.kind(value)
        if not (
            (self.least is None or number >= self.least)
            and (self.above is None or number > self.above)
            and (self.most is None or number <= self.most)
        ):
            raise ValueError
        return number


def _split(item: Any) -> list[Any]:
    if isinstance(item, str):
        return [part.strip() for part in item.split(",") if part.strip()]
    return [item]
