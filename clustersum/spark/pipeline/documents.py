"""Turns a caller's rows into documents: texts as bytes, a title and a hash of both."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import StructField

from clustersum.errors import UsageError
from clustersum.settings import MAX_DOCUMENT_CHARACTERS, Settings
from clustersum.spark.columns import Found, find, quoted, require, require_text

# struct<texts: array<binary>, title: binary, sources: array<string>>; texts is null if too long.
DOCUMENT = "__document"
HASH = "text_hash"


def id_column(frame: DataFrame, settings: Settings) -> Found | None:
    if settings.id_column:
        return require(frame.schema, settings.id_column, "id_column")
    return find(frame.schema, "id")


def has_text(frame: DataFrame, settings: Settings) -> bool:
    return require(frame.schema, settings.text_column, "text_column").is_text


def as_bytes(frame: DataFrame, settings: Settings, setting: str) -> Column:
    """The text column that a setting names. As a string, invalid UTF-8 would fail a whole batch."""
    name = getattr(settings, setting)
    column = require_text(frame.schema, name, setting).column if name else F.lit(None)
    return column.cast("binary")


def as_documents(frame: DataFrame, settings: Settings, carried: list[Column]) -> DataFrame:
    """The carried columns, HASH and DOCUMENT. With group_by, the carried columns are the key."""
    text, title = (
        as_bytes(frame, settings, "text_column"),
        as_bytes(frame, settings, "title_column"),
    )
    digest = _hash(text)
    if settings.title_column:
        digest = _hash(F.concat(digest, _hash(title)))
    if settings.group_by:
        return _grouped(frame, settings, carried, text, title, digest)
    short = F.octet_length(text) <= MAX_DOCUMENT_CHARACTERS  # spares counting the characters
    fits = text.isNull() | short | (_length(text) <= MAX_DOCUMENT_CHARACTERS)
    document = _document(F.when(fits, F.array(text)), title, F.lit(None).cast("array<string>"))
    return frame.select(*carried, digest.alias(HASH), document)


def _grouped(
    frame: DataFrame,
    settings: Settings,
    keys: list[Column],
    text: Column,
    title: Column,
    digest: Column,
) -> DataFrame:
    assert settings.group_by
    found = id_column(frame, settings)
    source = found.column.cast("string") if found else digest
    # Rows with no group have nothing in common, so each is summarized alone.
    ungrouped = require(frame.schema, settings.group_by, "group_by").column.isNull()
    alone = F.when(ungrouped, F.struct(source.alias("source"), digest.alias("digest")))
    member = F.struct(source.alias("source"), digest.alias("digest"), title.alias("title"))
    rows = frame.select(
        *keys, alone.alias("__alone"), member.alias("__member"), text.alias("__text")
    )
    names = list(map(quoted, frame.select(*keys).columns))
    key = [*names, "__alone"]
    fits = F.coalesce(F.sum(_length(F.col("__text"))).over(Window.partitionBy(*key)), F.lit(0))
    rows = rows.withColumn("__fits", fits <= MAX_DOCUMENT_CHARACTERS)
    filled = F.col("__member").withField("text", F.when(F.col("__fits"), F.col("__text")))
    groups = rows.groupBy(*key, "__fits").agg(
        F.sort_array(F.collect_list(filled)).alias("__members")
    )
    members = F.col("__members")
    digests = F.transform(
        members, lambda m: F.concat(m["digest"], _hash(m["source"].cast("binary")))
    )
    document = _document(
        F.when(F.col("__fits"), members["text"]), members[0]["title"], members["source"]
    )
    return groups.select(*names, _hash(F.concat_ws("", digests)).alias(HASH), document)


def carried_fields(documents: DataFrame) -> list[StructField]:
    """The caller's columns. If one has our hash's name, that name is there twice."""
    fields = [field for field in documents.schema if field.name != DOCUMENT]
    del fields[max(n for n, field in enumerate(fields) if field.name == HASH)]
    return fields


def refuse_clashes(carried: list[str], added: list[str], fix: str) -> None:
    taken = {name.lower() for name in added}
    for name in carried:
        if name.lower() in taken:
            raise UsageError(f"column {name!r} would stand twice in the output; {fix}")


def _document(texts: Column, title: Column, sources: Column) -> Column:
    fields = (
        texts.alias("texts"),
        F.substring(title, 1, 2000).alias("title"),
        sources.alias("sources"),
    )
    return F.struct(*fields).alias(DOCUMENT)


def _hash(value: Column) -> Column:
    return F.sha2(F.coalesce(value.cast("binary"), F.lit(b"")), 256)


def _length(text: Column) -> Column:
    return F.length(text.cast("string"))
