"""Puts `column_prefix` before the names of our columns.

Within the job ours keep their plain names, and a caller's column of such a name has the prefix.
So one swap serves on the way in and on the way out.
"""

from pyspark.sql.types import StructField, StructType

_OURS = frozenset(
    "status detail summary sentences sentence_count keywords relevance summary_vector "
    "document_vector text_hash summary_run source_ids story ids size headline".split()
)


def swapped(name: str, prefix: str | None) -> str:
    if not prefix:
        return name
    if name.lower() in _OURS:
        return prefix + name
    return name[len(prefix) :] if name.lower().removeprefix(prefix.lower()) in _OURS else name


def swapped_schema(schema: StructType, prefix: str | None) -> StructType:
    return StructType([StructField(swapped(f.name, prefix), f.dataType) for f in schema])
