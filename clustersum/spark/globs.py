"""Expands a path with wildcards, on any store, in a few calls for each of its levels."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatch

from pyspark.sql import SparkSession

from clustersum.errors import UsageError
from clustersum.spark.files import files_below
from clustersum.spark.hadoop_path import HadoopPath, is_hidden, local_path

_BRACES_WITH_SLASH = re.compile(r"\{([^{}]*/[^{}]*)\}")


def expand(spark: SparkSession, uri: str) -> tuple[HadoopPath, list[str]]:
    """The folder that is the same whatever `uri` matches tonight, and the matches."""
    folder = path = HadoopPath.of(spark, uri)
    while not folder.is_folder() and folder.name:
        folder = folder.parent
    wild = str(path)[len(str(folder)) :].lstrip("/")
    if folder is path or (path.exists() and not is_hidden(path.name)):
        roots = [str(path)]
    else:
        roots = _matches(folder, re.sub(r"(?<![^/])\*\*(?=[^/])", "**/*", wild))
    if not roots:
        raise UsageError(f"input {uri} matches no file that Spark reads; check the path")
    for local in filter(None, map(local_path, roots)):
        for place, below, _ in os.walk(local):
            below[:] = [name for name in below if not is_hidden(name)]
            _refuse_broken_links(f"file:{place}", "*")
    return folder, roots


def _matches(folder: HadoopPath, glob: str) -> list[str]:
    """Hadoop's own glob enters hidden folders, takes ** for *, and fails on a colon."""
    if braces := _BRACES_WITH_SLASH.search(glob):
        globs = (glob.replace(braces[0], choice, 1) for choice in braces[1].split(","))
        return [uri for one in globs for uri in _matches(folder, one)]
    found, levels = [str(folder)], glob.split("/")
    for depth, level in enumerate(levels, 1):
        if level == "**":
            below = {uri.rpartition("/")[0] for uri in files_below(folder.spark, found)}
            inside = tuple(f"{uri}/" for uri in found)
            found = [uri for uri in with_ancestors(below) if f"{uri}/".startswith(inside)]
        else:
            for uri in found:
                _refuse_broken_links(uri, level)
            named = depth < len(levels) and is_hidden(level) and not re.search(r"[*?[]", level)
            entries = folder.entries_of(found, level)
            found = [uri for uri in entries if named or not is_hidden(uri.rpartition("/")[2])]
        if not found:
            break
    return found


def _refuse_broken_links(folder: str, glob: str) -> None:
    """Hadoop's listing leaves them out without a word."""
    local = local_path(folder)
    for link in os.scandir(local) if local and local.is_dir() else []:
        broken = link.is_symlink() and not os.path.exists(link)
        if broken and fnmatch(link.name, glob) and not is_hidden(link.name):
            raise UsageError(f"{link.path} is a link to nothing; put back what it led to")


def with_ancestors(folders: Iterable[str]) -> set[str]:
    """Up to a bucket, but without the root of a disk."""
    return {uri[: m.end()] for uri in folders for m in re.finditer(r"/[^/]+", uri)}
