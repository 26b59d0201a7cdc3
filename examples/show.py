"""Prints the summaries of an output folder."""

import sys

import pyarrow.parquet

for row in pyarrow.parquet.read_table(sys.argv[1]).sort_by("id").to_pylist():
    print(f"\n{row['id']} ({row['status']}, {len(row['sentences'])} of {row['sentence_count']})")
    print(row["summary"] or row["detail"])
