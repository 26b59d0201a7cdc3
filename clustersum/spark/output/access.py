"""Gives a new file or folder the access of the one that it follows: owner, mode and ACL."""

import os
from contextlib import suppress
from pathlib import Path

from clustersum.spark.failures import SPARK_ERRORS
from clustersum.spark.hadoop_path import HadoopPath, java_class


def copy_access(source: HadoopPath, target: HadoopPath) -> None:
    """As far as this user may. Object stores have no such access to copy."""
    if source.local and target.local:
        with suppress(PermissionError):
            copy_local_access(source.local, target.local)
    elif source.renames_atomically:
        store, status = source.filesystem, source.filesystem.getFileStatus(source.java)
        store.setPermission(target.java, status.getPermission())
        if status.hasAcl():
            tools = java_class(source.spark, "org.apache.hadoop.fs.permission.AclUtil")
            entries = store.getAclStatus(source.java).getEntries()
            store.setAcl(
                target.java, tools.getAclFromPermAndEntries(status.getPermission(), entries)
            )
        with suppress(*SPARK_ERRORS):
            store.setOwner(target.java, None, status.getGroup())
            store.setOwner(target.java, status.getOwner(), None)


def copy_local_access(source: Path, target: Path) -> None:
    """Raises PermissionError, once the rest is done, if the owner cannot be kept."""
    status, wanted = source.stat(), _attributes(source)
    for name in _attributes(target) - wanted:
        os.removexattr(target, name)
    for name in wanted:
        os.setxattr(target, name, os.getxattr(source, name))
    try:
        os.chown(target, -1, status.st_gid)
    finally:
        target.chmod(status.st_mode)
    os.chown(target, status.st_uid, -1)


def has_acl(path: Path) -> bool:
    return any("acl" in name for name in _attributes(path))


def _attributes(path: Path) -> set[str]:
    with suppress(AttributeError, OSError):  # a system or a disk without any
        return {name for name in os.listxattr(path) if name.startswith(("system.", "user."))}
    return set()
