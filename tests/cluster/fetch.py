"""Fetches jars and programs into build/cluster, once. Each client verifies checksums."""

import hashlib
import shutil
import subprocess
import sys

from tests.corpora import ROOT

STORE = ROOT / "build/cluster"

_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>trial</groupId><artifactId>trial</artifactId><version>1</version>
<dependencies>{}</dependencies></project>"""
_DEPENDENCY = (
    "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>{}"
    "</dependency>"
)
_ALONE = (
    "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>"
)


def maven_jars(*coordinates, alone=()):
    """The jars of each group:artifact:version with all that it needs, and of `alone` without."""
    wanted = [
        _DEPENDENCY.format(*name.split(":"), _ALONE if name in alone else "")
        for name in (*coordinates, *alone)
    ]
    pom = _POM.format("".join(wanted))
    folder = STORE / f"jars-{hashlib.sha256(pom.encode()).hexdigest()[:12]}"
    if not (folder / "ready").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "pom.xml").write_text(pom)
        options = ("--quiet", "--batch-mode", "--strict-checksums")
        places = (f"-Dmaven.repo.local={STORE / 'maven'}", f"-DoutputDirectory={folder}")
        goal = ("dependency:copy-dependencies", "-DincludeScope=runtime")
        subprocess.run([_tool("mvn"), *options, *places, *goal], cwd=folder, check=True)
        (folder / "ready").touch()
    return sorted(folder.glob("*.jar"))


def conda_program(package, name):
    folder = STORE / package.replace("=", "-")
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        tool = _tool("micromamba", "mamba", "conda")
        channel = ("--override-channels", "--channel", "conda-forge")
        subprocess.run([tool, "create", "-qy", "--prefix", folder, *channel, package], check=True)
        (folder / "ready").touch()
    return folder / "bin" / name


def python_environment(*requirements):
    """Its bin folder."""
    folder = STORE / f"python-{hashlib.sha256(repr(requirements).encode()).hexdigest()[:12]}"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *requirements], check=True)
        (folder / "ready").touch()
    return folder / "bin"


def _tool(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"this trial needs {' or '.join(names)} on PATH"
    return found
