"""Joins the rows of files whose columns differ."""

from collections import defaultdict
from functools import reduce

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.columns import find, named_columns, require
from clustersum.spark.input.damage import DAMAGE
from clustersum.spark.widening import Clash, widened


def merged(frames: dict[str, DataFrame], settings: Settings) -> DataFrame:
    """`frames` go by the URI of one of their files. Only the columns that settings name remain."""
    _require_in_each(frames, settings)
    found = {
        name: {uri: f for uri, frame in frames.items() if (f := find(frame.schema, name))}
        for name in (*named_columns(settings), DAMAGE)
    }
    # Files may spell or nest a column in other ways, so each is numbered until they are joined.
    columns = {f"c{number}": places for number, places in enumerate(found.values()) if places}
    flat = [
        frame.select(*(p[uri].column if uri in p else F.lit(None) for p in columns.values()))
        for uri, frame in frames.items()
    ]
    flat = [frame.toDF(*columns) for frame in flat]
    paths = {}
    for column, places in columns.items():
        first = next(iter(places.values()))
        paths[first.path] = F.col(column)
        try:
            flat = widened(flat, column)
        except Clash:
            kinds = {f.type.simpleString()[:60]: uri for uri, f in places.items()}
            held = " but ".join(f"{kind} in {uri}" for kind, uri in list(kinds.items())[:3])
            raise UsageError(f"column {first.name!r} holds {held}; rewrite one of them") from None
    return reduce(lambda a, b: a.union(b), flat).select(*_nested(paths))


def _require_in_each(frames: dict[str, DataFrame], settings: Settings) -> None:
    has_ids = any(find(frame.schema, "id") for frame in frames.values())
    needed = [
        (settings.text_column, "text_column"),
        (settings.id_column or ("id" if has_ids else None), "id_column"),
        (settings.group_by, "group_by"),
        (settings.version_column, "version_column"),
        *((name, "partition_by") for name in settings.partition_by),
    ]
    for uri, frame in frames.items():
        for name, setting in needed:
            if name:
                require(frame.schema, name, setting, place=uri)


def _nested(columns: dict[tuple[str, ...], Column]) -> list[Column]:
    below: dict[str, dict[tuple[str, ...], Column]] = defaultdict(dict)
    for path, column in columns.items():
        below[path[0]][path[1:]] = column
    return [
        (inner[()] if () in inner else F.struct(*_nested(inner))).alias(name)
        for name, inner in below.items()
    ]
