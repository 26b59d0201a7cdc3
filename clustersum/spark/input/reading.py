"""The selected rows of all the input's files."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import NullType

from clustersum.errors import UsageError, first_line
from clustersum.settings import Settings
from clustersum.spark.input.delimited import read_csv
from clustersum.spark.input.json_lines import read_json_lines, require_in_each_json_file
from clustersum.spark.input.listing import Listing
from clustersum.spark.input.loading import URI
from clustersum.spark.input.merging import merged
from clustersum.spark.input.parquet import read_parquet
from clustersum.spark.input.partitions import selected, with_partitions
from clustersum.spark.input.text_files import read_texts

_READERS = {
    "parquet": read_parquet,
    "csv": read_csv,
    "jsonl": read_json_lines,
    "text": read_texts,
}


class Input:
    def __init__(self, spark: SparkSession, settings: Settings) -> None:
        self.spark, self.settings = spark, settings
        listing = Listing.of(spark, settings)
        self.roots, self._format = listing.roots, listing.format
        by_keys = defaultdict(list)
        for file in listing.files:
            by_keys[file.keys].append(file)
        with _checking_where():
            self._tables = [selected(spark, files, settings.where) for files in by_keys.values()]
        self.files = [file for table in self._tables for file in table]

    def read(self) -> DataFrame | None:
        """None if there is no file to learn the columns from."""
        settings = self.settings
        frames = {
            file.uri: with_partitions(frame, file.keys).drop(URI)
            for table in filter(None, self._tables)
            for file, frame in _READERS[self._format](self.spark, settings, table)
        }
        if len(frames) > 1:  # pandas gives the columns of an empty table odd types
            frames = {uri: frame for uri, frame in frames.items() if not frame.isEmpty()}
        if not frames:
            return None
        for uri in frames if settings.where else []:
            with _checking_where(f" for {uri}" if len(frames) > 1 else ""):
                frames[uri] = frames[uri].where(settings.where or "")
        frame = merged(frames, settings) if len(frames) > 1 else next(iter(frames.values()))
        untyped = [field.name for field in frame.schema if isinstance(field.dataType, NullType)]
        return frame.withColumns(dict.fromkeys(untyped, F.lit(None).cast("string")))

    def require_in_each_file(self, name: str, setting: str) -> None:
        """For a column with nulls. Other formats state their columns, and `read` checks those."""
        if self._format == "jsonl":
            require_in_each_json_file(self.spark, self.settings, self.files, name, setting)


@contextmanager
def _checking_where(place: str = "") -> Iterator[None]:
    try:
        yield
    except AnalysisException as error:
        raise UsageError(f"where is not a valid condition{place}: {first_line(error)}") from None
