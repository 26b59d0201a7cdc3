"""Paths on any Hadoop FileSystem."""

import re
from collections.abc import Iterator
from pathlib import Path as LocalPath
from typing import Any

from pyspark.sql import SparkSession

from clustersum.errors import ClustersumError


class Path:
    def __init__(self, spark: Any, java: Any, filesystem: Any) -> None:
        self._spark, self.java, self._fs = spark, java, filesystem
        self._hadoop = spark._jvm.org.apache.hadoop.fs

    @classmethod
    def of(cls, spark: SparkSession, uri: str) -> "Path":
        session: Any = spark
        java = session._jvm.org.apache.hadoop.fs.Path(uri)
        filesystem = java.getFileSystem(session._jsc.hadoopConfiguration())
        return cls(spark, filesystem.makeQualified(java), filesystem)

    def _at(self, java: Any) -> "Path":
        return Path(self._spark, java, self._fs)

    def __truediv__(self, name: str) -> "Path":
        return self._at(self._hadoop.Path(self.java, name))

    def __str__(self) -> str:
        return self.java.toString()

    @property
    def pattern(self) -> str:
        """The path for Spark's readers, which take every path as a glob."""
        return re.sub(r"([][{}*?\\])", r"\\\1", str(self))

    @property
    def name(self) -> str:
        return self.java.getName()

    @property
    def parent(self) -> "Path | None":
        java = self.java.getParent()
        return None if java is None else self._at(java)

    @property
    def local(self) -> LocalPath | None:
        uri = self.java.toUri()
        return LocalPath(uri.getPath()) if uri.getScheme() == "file" else None

    def resolved(self) -> "Path":
        """Without symbolic links, so that two names of one folder compare equal."""
        local = self.local
        return Path.of(self._spark, f"file:{local.resolve()}") if local else self

    def overlaps(self, other: "Path") -> bool:
        mine, theirs = (str(path.resolved()).rstrip("/") + "/" for path in (self, other))
        return mine.startswith(theirs) or theirs.startswith(mine)

    def exists(self) -> bool:
        return self._fs.exists(self.java)

    def is_folder(self) -> bool:
        return self._fs.isDirectory(self.java)

    def modified(self) -> float:
        return self._fs.getFileStatus(self.java).getModificationTime() / 1000

    def children(self) -> list["Path"]:
        statuses = self._fs.listStatus(self.java) if self.is_folder() else []
        return sorted((self._at(status.getPath()) for status in statuses), key=str)

    def matches(self) -> list["Path"]:
        """The path itself if it exists, and else what it matches as a glob."""
        if self.exists():
            return [self]
        return [self._at(status.getPath()) for status in self._fs.globStatus(self.java) or []]

    def data_files(self) -> Iterator[tuple[str, int]]:
        """The URI and size of each file at or below here that Spark does not take as hidden."""
        for status in self._fs.listStatus(self.java):
            java = status.getPath()
            uri = java.toString()
            if is_hidden(uri.rpartition("/")[2]):
                continue
            if status.isDirectory():
                yield from self._at(java).data_files()
            else:
                yield uri, status.getLen()

    def read(self) -> str:
        stream = self._fs.open(self.java)
        try:
            return bytes(stream.readAllBytes()).decode()
        finally:
            stream.close()

    def write(self, text: str = "") -> None:
        stream = self._fs.create(self.java, True)
        try:
            stream.write(bytearray(text.encode()))
        finally:
            stream.close()

    def make_folder(self) -> bool:
        return self._fs.mkdirs(self.java)

    def copy_to(self, target: "Path") -> None:
        self._hadoop.FileUtil.copy(
            self._fs, self.java, self._fs, target.java, False, self._fs.getConf()
        )

    def rename(self, target: "Path") -> None:
        if local := self.local:
            local.rename(
                target.local or ""
            )  # Hadoop would fall back to a copy, which is not atomic
        elif not self._fs.rename(self.java, target.java):
            raise ClustersumError(f"could not rename {self} to {target}; check the permissions")

    def delete(self) -> None:
        self._fs.delete(self.java, True)

    def delete_if_empty(self) -> None:
        if self.exists() and not self.children():
            self._fs.delete(self.java, False)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)
