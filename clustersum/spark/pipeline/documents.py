"""Turns a caller's rows into documents: texts and titles as bytes, a query, and a hash of all."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import StructField

from clustersum.errors import UsageError
from clustersum.settings import MAX_DOCUMENT_CHARACTERS, Settings
from clustersum.spark.columns import Found, find, quoted, require, require_text
from clustersum.text.group import MOST_BYTES, MOST_TEXTS

# struct<texts: array<binary>, titles: array<binary>, query: binary, sources: array<string>>.
# A document's texts are null if it is too long. A group has a null for each text that goes unread.
DOCUMENT = "__document"
HASH = "text_hash"
MEMBER, TEXT = "__member", "__text"  # struct<..., source, digest, title, query>, and binary
_LONGEST_LINE = 2000  # bytes of a title or a query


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
    text, title, query = (
        as_bytes(frame, settings, f"{n}_column") for n in ("text", "title", "query")
    )
    digest = _hash(text)
    for given, value in ((settings.title_column, title), (settings.query_column, query)):
        digest = _hash(F.concat(digest, _hash(value))) if given else digest
    title, query = (F.substring(value, 1, _LONGEST_LINE) for value in (title, query))
    if settings.group_by:
        found = id_column(frame, settings)
        source = found.column.cast("string") if found else digest
        # Rows with no group have nothing in common, so each is summarized alone.
        ungrouped = require(frame.schema, settings.group_by, "group_by").column.isNull()
        alone = F.when(ungrouped, F.struct(source.alias("source"), digest.alias("digest")))
        named = {"source": source, "digest": digest, "title": title, "query": query}
        member = F.struct(*(value.alias(name) for name, value in named.items()))
        rows = frame.select(
            *carried, alone.alias("__alone"), member.alias(MEMBER), text.alias(TEXT)
        )
        keys = list(map(quoted, frame.select(*carried).columns))
        return grouped(rows, [*keys, "__alone"], settings.query).select(*keys, HASH, DOCUMENT)
    short = F.octet_length(text) <= MAX_DOCUMENT_CHARACTERS  # spares counting the characters
    fits = text.isNull() | short | (F.length(text.cast("string")) <= MAX_DOCUMENT_CHARACTERS)
    nobody = F.lit(None).cast("array<string>")
    document = _document(F.when(fits, F.array(text)), F.array(title), query, nobody)
    return frame.select(*carried, digest.alias(HASH), document)


def grouped(rows: DataFrame, keys: list[str], query: str | None) -> DataFrame:
    """The keys, HASH and DOCUMENT, from TEXT and MEMBER, which also orders the texts.

    Only the texts that `read_group` could choose are kept, so that a group of any size is small.
    """
    rows = rows.withColumn(TEXT, F.substring(TEXT, 1, MOST_BYTES))
    rows = rows.withColumn("__order", F.sha2(TEXT, 256))
    group = Window.partitionBy(*keys)
    asked = mentions_query(F.col(TEXT), F.max(F.col(MEMBER)["query"]).over(group), query)
    rows = rows.withColumn("__asked", asked)
    by_hash = group.orderBy(F.desc("__asked"), F.col("__order").asc_nulls_last(), MEMBER)
    is_first = F.col("__order") != F.lag("__order", 1, "").over(by_hash)
    rows = rows.withColumn(TEXT, F.when(is_first, F.col(TEXT)))
    before = by_hash.rowsBetween(Window.unboundedPreceding, -1)
    size = F.coalesce(F.sum(F.octet_length(TEXT)).over(before), F.lit(0))
    # One more, so that the step knows that some go unread.
    chosen = (F.count(TEXT).over(before) <= MOST_TEXTS) & (size < 2 * MOST_BYTES)
    member = F.col(MEMBER).withField("text", F.when(chosen, F.col(TEXT)))
    rows = rows.withColumn(MEMBER, member)
    groups = rows.groupBy(*keys).agg(F.sort_array(F.collect_list(MEMBER)).alias(MEMBER))
    members = F.col(MEMBER)
    digests = F.transform(members, lambda m: F.concat(m["digest"], _hash(m["source"])))
    own_query = F.array_max(members["query"])
    document = _document(members["text"], members["title"], own_query, members["source"])
    return groups.select(*keys, _hash(F.concat_ws("", digests)).alias(HASH), document)


def mentions_query(text: Column, own_query: Column, query: str | None) -> Column:
    wanted = F.lower(F.trim(F.coalesce(own_query.cast("string"), F.lit(query))))
    return F.when(wanted != "", F.contains(F.lower(text.cast("string")), wanted)).otherwise(False)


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


def _document(texts: Column, titles: Column, query: Column, sources: Column) -> Column:
    fields = {"texts": texts, "titles": titles, "query": query, "sources": sources}
    return F.struct(*(value.alias(name) for name, value in fields.items())).alias(DOCUMENT)


def _hash(value: Column) -> Column:
    return F.sha2(F.coalesce(value.cast("binary"), F.lit(b"")), 256)
