"""Paths on any Hadoop FileSystem."""

import re
import shutil
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

from clustersum.errors import ClustersumError, UsageError

_PATH = "org.apache.hadoop.fs.Path"


class HadoopPath:
    def __init__(self, spark: SparkSession, java: Any, filesystem: Any) -> None:
        self._spark, self.java, self._fs = spark, java, filesystem

    @classmethod
    def of(cls, spark: SparkSession, uri: str) -> "HadoopPath":
        session: Any = spark
        plain = uri.startswith("/") or re.match(r"[\w+.-]+:/", uri)
        java = java_class(spark, _PATH)(uri if plain else f"./{uri}")  # run-10:30 has no scheme
        filesystem = java.getFileSystem(session._jsc.hadoopConfiguration())
        return cls(spark, filesystem.makeQualified(java), filesystem)

    def _at(self, java: Any) -> "HadoopPath":
        return HadoopPath(self._spark, java, self._fs)

    def __truediv__(self, name: str) -> "HadoopPath":
        return self._at(java_class(self._spark, _PATH)(self.java, f"./{name}"))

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
    def parent(self) -> "HadoopPath | None":
        java = self.java.getParent()
        return None if java is None else self._at(java)

    @property
    def local(self) -> Path | None:
        uri = self.java.toUri()
        return Path(uri.getPath()) if uri.getScheme() == "file" else None

    def resolved(self) -> "HadoopPath":
        """Without symbolic links, so that two names of one folder compare equal."""
        local = self.local
        return HadoopPath.of(self._spark, f"file:{local.resolve()}") if local else self

    def overlaps(self, other: "HadoopPath") -> bool:
        mine, theirs = (str(path.resolved()).rstrip("/") + "/" for path in (self, other))
        return mine.startswith(theirs) or theirs.startswith(mine)

    def exists(self) -> bool:
        return self._fs.exists(self.java)

    def is_folder(self) -> bool:
        return self._fs.isDirectory(self.java)

    def modified(self) -> float:
        return self._fs.getFileStatus(self.java).getModificationTime() / 1000

    def children(self, glob: str = "*") -> list["HadoopPath"]:
        wanted = java_class(self._spark, "org.apache.hadoop.fs.GlobFilter")(glob)
        statuses = self._fs.listStatus(self.java, wanted) if self.is_folder() else []
        return sorted((self._at(status.getPath()) for status in statuses), key=str)

    def data_files(self) -> Iterator[tuple[str, int]]:
        """The URI and size of each file at or below here that Spark does not take as hidden."""
        self.refuse_broken_links()
        for status in self._fs.listStatus(self.java):
            java = status.getPath()
            uri = java.toString()
            if is_hidden(uri.rpartition("/")[2]):
                continue
            if status.isDirectory():
                yield from self._at(java).data_files()
            else:
                yield uri, status.getLen()

    def refuse_broken_links(self, glob: str = "*") -> None:
        """Hadoop's listing leaves them out without a word."""
        local = self.local
        for link in local.iterdir() if local and local.is_dir() else []:
            broken = link.is_symlink() and not link.exists()
            if broken and fnmatch(link.name, glob) and not is_hidden(link.name):
                raise UsageError(f"{link} is a link to nothing; mend it or remove it")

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

    def copy_hidden_to(self, target: "HadoopPath") -> None:
        """This folder's hidden entries, but for those that `target` has."""
        if self.local and target.local:  # Hadoop would lose modes and links, and add checksums
            for entry in self.local.iterdir():
                copy = target.local / entry.name
                if not is_hidden(entry.name) or entry.suffix == ".crc" or copy.exists():
                    continue
                if entry.is_dir() and not entry.is_symlink():
                    shutil.copytree(entry, copy, symlinks=True)
                else:
                    shutil.copy2(entry, copy, follow_symlinks=False)
            return
        tools, fs = java_class(self._spark, "org.apache.hadoop.fs.FileUtil"), self._fs
        for child in self.children():
            if is_hidden(child.name) and not (target / child.name).exists():
                tools.copy(fs, child.java, fs, (target / child.name).java, False, fs.getConf())

    def take_permissions_of(self, other: "HadoopPath") -> None:
        status = self._fs.getFileStatus(other.java)
        self._fs.setPermission(self.java, status.getPermission())
        if status.getGroup() != self._fs.getFileStatus(self.java).getGroup():
            self._fs.setOwner(self.java, None, status.getGroup())

    def rename(self, target: "HadoopPath") -> None:
        if local := self.local:
            # Hadoop would fall back to a copy, which is not atomic.
            local.rename(target.local or "")
        elif not self._fs.rename(self.java, target.java):
            raise ClustersumError(f"could not rename {self} to {target}; check the permissions")

    def delete(self) -> None:
        self._fs.delete(self.java, True)

    def delete_if_empty(self) -> None:
        if self.exists() and not self.children():
            self._fs.delete(self.java, False)


def java_class(spark: Any, name: str) -> Any:
    """By its whole name: the JVM would search every jar for each package on the way."""
    return getattr(spark._jvm, name)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)
