"""Reads CSV, in one pass over the files. Each has its own header.

Spark cuts the lines, but its parser would let a cut cell swallow the records after it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby, islice
from operator import itemgetter

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.files import FILE
from clustersum.spark.input.csv_records import UNDECODED, decoded_lines, records
from clustersum.spark.input.damage import DAMAGE, MALFORMED, surveyed, with_damage
from clustersum.spark.input.listing import Source
from clustersum.spark.input.partitions import File

_RECORDS = pa.schema({
    FILE: pa.string(), "header": pa.string(), "cells": pa.list_(pa.string()), "start": pa.string(),
    MALFORMED: pa.bool_(), "undecoded": pa.bool_(), "ascii": pa.bool_(),
})  # fmt: skip


def read_csv(source: Source) -> Iterator[tuple[File, DataFrame]]:
    settings, lines = source.settings, source.load("text", lineSep="\n")
    place = F.struct("_metadata.file_block_start", F.monotonically_increasing_id())
    lines = lines.select(FILE, F.col("value").cast("binary"), place.alias("place"))
    in_order = lines.repartition(FILE).sortWithinPartitions(FILE, "place").drop("place")
    parse = partial(_parse, settings=settings)
    parsed = source.cache(in_order.mapInArrow(parse, from_arrow_schema(_RECORDS)))
    by_uri = {file.uri: file for file in source.files}
    found = surveyed(parsed, settings, F.first("header").alias("header"))
    for header, uri in {row.header: row[FILE] for row in found}.items():
        cells = (F.get("cells", n).alias(name) for n, name in enumerate(_names(header)))
        rows = with_damage(parsed.where(F.col("header") == header), settings)
        yield by_uri[uri], rows.select(*cells, FILE, DAMAGE, MALFORMED)


def _parse(batches: Iterable[pa.RecordBatch], settings: Settings) -> Iterator[pa.RecordBatch]:
    lines = (line for batch in batches for line in zip(*batch.to_pydict().values(), strict=True))
    rows = (row for uri, own in groupby(lines, itemgetter(0)) for row in _rows(uri, own, settings))
    while batch := list(islice(rows, 256)):
        yield pa.record_batch(list(zip(*batch, strict=True)), schema=_RECORDS)


def _rows(uri: str, lines: Iterator[tuple[str, bytes]], settings: Settings) -> Iterator[tuple]:
    tabs = ".tsv" in uri[-8:].lower()
    delimiter = (settings.delimiter or ("\t" if tabs else ",")).replace("\\t", "\t")
    header, decoded = None, decoded_lines(map(itemgetter(1), lines), settings.encoding)
    for raw, cells in records(decoded, delimiter):
        undecoded = UNDECODED in raw
        if header is None:
            if undecoded or "\0" in raw:
                raise UsageError(f"{uri} does not start in {settings.encoding}; check --encoding")
            if not cells or (len(cells) == 1 and re.search("[,;|\t]", raw)):
                raise UsageError(f"the header {raw[:60]!r} of {uri} is one column; set delimiter")
            header = "\0".join(cells)
            continue
        values = [cell.replace(UNDECODED, "\ufffd") or None for cell in cells or []]
        start = raw[:40].rstrip().replace(UNDECODED, "\ufffd")
        yield uri, header, values, start, cells is None, undecoded, raw.isascii()


def _names(header: str) -> list[str]:
    """A column with no name, such as pandas' index, or with a repeated one, gets its number."""
    cells = [cell.strip() for cell in header.split("\0")]
    counts = Counter(map(str.lower, cells))
    return [c + ("" if c and counts[c.lower()] == 1 else f"_{n}") for n, c in enumerate(cells)]
