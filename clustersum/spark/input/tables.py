"""Refuses a table's folder. Its files hold deleted and replaced rows beside the present ones."""

from contextlib import suppress

from clustersum.errors import UsageError
from clustersum.spark.failures import SPARK_ERRORS
from clustersum.spark.globs import with_ancestors
from clustersum.spark.hadoop_path import HadoopPath, resolved

_MARKERS = {
    "_delta_log": "a Delta table",
    ".hoodie": "a Hudi table",
    "metadata": "an Iceberg table",
    "_spark_metadata": "a streaming sink",
}


def refuse_tables(folder: HadoopPath, roots: list[str], files: list[str]) -> None:
    places = with_ancestors({resolved(uri) for uri in {file.rpartition("/")[0] for file in files}})
    above = with_ancestors([str(folder.resolved().parent)])
    inside = sorted(places - above)
    found = folder.entries_of(inside, "{" + ",".join(_MARKERS) + "}") if inside else []
    for marker in (f"{place}/{name}" for place in places & above for name in _MARKERS):
        with suppress(*SPARK_ERRORS):  # the user may have no access above the input
            found += [marker] * HadoopPath.of(folder.spark, marker).exists()
    for marker in found:
        table, _, name = marker.rpartition("/")
        if name == "_spark_metadata" and list(map(resolved, roots)) == [table]:
            continue  # given whole and alone, Spark lists it by its log
        in_data = any(f"{place}/".startswith(f"{table}/data/") for place in places)
        if name != "metadata" or (in_data and folder.entries_of([marker], "*.metadata.json*")):
            fix = "give --input-table, or read it with its own source and call summarize(df)"
            raise UsageError(f"{table} is {_MARKERS[name]}, not a plain folder of files; {fix}")
