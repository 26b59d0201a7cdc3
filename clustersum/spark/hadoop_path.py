"""One path on any Hadoop FileSystem."""

import re
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

from clustersum.errors import ClustersumError

_PATH = "org.apache.hadoop.fs.Path"
_ATOMIC_RENAME = ("file", "hdfs", "viewfs", "webhdfs", "swebhdfs")


class HadoopPath:
    def __init__(self, spark: SparkSession, java: Any, filesystem: Any) -> None:
        self.spark, self.java, self.filesystem = spark, java, filesystem
        self._uri: str = java.toString()

    @classmethod
    def of(cls, spark: SparkSession, uri: str) -> "HadoopPath":
        session: Any = spark
        plain = uri.startswith("/") or re.match(r"[\w+.-]+:/", uri)
        java = java_class(spark, _PATH)(uri if plain else f"./{uri}")  # run-10:30 has no scheme
        filesystem = java.getFileSystem(session._jsc.hadoopConfiguration())
        java = filesystem.makeQualified(java)
        # A file and its checksum file cannot be written in one step, so ours have none.
        local = java.toUri().getScheme() == "file"
        return cls(spark, java, filesystem.getRawFileSystem() if local else filesystem)

    def _at(self, java: Any) -> "HadoopPath":
        return HadoopPath(self.spark, java, self.filesystem)

    def __truediv__(self, name: str) -> "HadoopPath":
        return self._at(java_class(self.spark, _PATH)(self.java, f"./{name}"))

    def __str__(self) -> str:
        return self._uri

    @property
    def pattern(self) -> str:
        """The path for Spark's readers, which take every path as a glob."""
        return re.sub(r"([][{}*?\\])", r"\\\1", self._uri)

    @property
    def name(self) -> str:
        return self._uri.rpartition("/")[2]

    @property
    def parent(self) -> "HadoopPath":
        """A root is its own parent."""
        return self._at(self.java.getParent() or self.java)

    @property
    def local(self) -> Path | None:
        return local_path(self._uri)

    @property
    def renames_atomically(self) -> bool:
        """Elsewhere, to rename a folder may be to copy all that it holds."""
        return self._uri.partition(":")[0] in _ATOMIC_RENAME

    def resolved(self) -> "HadoopPath":
        """Without symbolic links, so that two names of one folder compare equal."""
        return HadoopPath.of(self.spark, resolved(self._uri))

    def exists(self) -> bool:
        return self.filesystem.exists(self.java)

    def is_folder(self) -> bool:
        return self.filesystem.isDirectory(self.java)

    def modified(self) -> float:
        return self.filesystem.getFileStatus(self.java).getModificationTime() / 1000

    def size(self) -> int:
        return self.filesystem.getFileStatus(self.java).getLen()

    def names(self) -> list[str]:
        """Of what this folder holds, sorted."""
        found = self.entries_of([self._uri]) if self.is_folder() else []
        return [uri.rpartition("/")[2] for uri in found]

    def children(self) -> list["HadoopPath"]:
        return [self / name for name in self.names()]

    def entries_of(self, folders: list[str], glob: str = "*") -> list[str]:
        """The matching URIs in any number of this store's folders, in a fixed number of calls."""
        strings = java_class(self.spark, "org.apache.hadoop.util.StringUtils")
        paths = strings.stringToPath(java_strings(self.spark, folders))
        wanted = java_class(self.spark, "org.apache.hadoop.fs.GlobFilter")(glob)
        tools = java_class(self.spark, "org.apache.hadoop.fs.FileUtil")
        found = python_strings(
            self.spark, tools.stat2Paths(self.filesystem.listStatus(paths, wanted))
        )
        parents = {folder.rstrip("/") for folder in folders}  # a file lists as itself
        return sorted(uri for uri in found if uri.rpartition("/")[0] in parents)

    def read(self, start: int = 0) -> bytes:
        stream = self.filesystem.open(self.java)
        try:
            if start:
                stream.seek(start)
            return bytes(stream.readAllBytes())
        finally:
            stream.close()

    def write(self, text: str = "") -> None:
        stream = self.filesystem.create(self.java, True)
        try:
            stream.write(bytearray(text.encode()))
        finally:
            stream.close()

    def make_folder(self) -> None:
        if self.filesystem.mkdirs(self.java):
            return
        if not self.local:
            raise ClustersumError(f"the store did not make {self}; run again")
        self.local.mkdir(parents=True, exist_ok=True)  # for the reason, which Hadoop keeps back

    def rename(self, target: "HadoopPath") -> None:
        if self.local and target.local:
            self.local.rename(target.local)  # Hadoop would fall back to a copy
            if checksum_of(self.local).exists():
                checksum_of(self.local).rename(checksum_of(target.local))
        elif not self.filesystem.rename(self.java, target.java):
            raise ClustersumError(f"the store did not rename {self} to {target}; run again")

    def delete(self) -> None:
        if local := self.local:
            checksum_of(local).unlink(missing_ok=True)
        if not self.filesystem.delete(self.java, True) and self.exists():
            raise ClustersumError(f"the store did not delete {self}; check its permissions")

    def delete_if_empty(self) -> None:
        if self.is_folder() and not self.names():
            self.filesystem.delete(self.java, False)


def local_path(uri: str) -> Path | None:
    return Path(uri.removeprefix("file:")) if uri.startswith("file:") else None


def resolved(uri: str) -> str:
    local = local_path(uri)
    return f"file:{local.resolve()}" if local else uri


def checksum_of(file: Path) -> Path:
    """Where Spark puts it, on a local disk."""
    return file.with_name(f".{file.name}.crc")


def is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def java_class(spark: Any, name: str) -> Any:
    """By its whole name: the JVM would search every jar for each package on the way."""
    return getattr(spark._jvm, name)


def java_strings(spark: SparkSession, strings: list[str]) -> Any:
    """As one value: Py4J carries a list over with a call for each item."""
    tools = java_class(spark, "org.apache.hadoop.util.StringUtils")
    return tools.split("\0".join(strings), "\0")


def python_strings(spark: SparkSession, array: Any) -> list[str]:
    joined = java_class(spark, "scala.Predef").genericWrapArray(array).mkString("\0")
    return joined.split("\0") if joined else []
