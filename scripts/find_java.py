"""Finds Java 17 or newer, or fetches a runtime to the given path."""

import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
from pathlib import Path

ADOPTIUM = "https://api.adoptium.net/v3/assets/latest/21/hotspot?image_type=jre"


def usable(home: str | Path | None) -> bool:
    java = Path(home, "bin", "java") if home else "java"
    try:
        said = subprocess.run([java, "-version"], capture_output=True, text=True, check=True).stderr
    except (OSError, subprocess.CalledProcessError):
        return False
    version = re.search(r'version "(\d+)', said)
    return version is not None and int(version[1]) >= 17


def from_conda_forge(folder: Path) -> None:
    tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if tool is None:
        raise FileNotFoundError("no micromamba, mamba or conda")
    channel = ["--override-channels", "--channel", "conda-forge"]
    subprocess.run([tool, "create", "-qy", "--prefix", folder, *channel, "openjdk=21"], check=True)


def from_adoptium(folder: Path) -> None:
    system = "mac" if sys.platform == "darwin" else "linux"
    processor = "x64" if platform.machine() == "x86_64" else "aarch64"
    listing = json.loads(download(f"{ADOPTIUM}&os={system}&architecture={processor}"))
    package = listing[0]["binary"]["package"]
    content = download(package["link"])
    if hashlib.sha256(content).hexdigest() != package["checksum"]:
        raise ValueError("the download does not match its checksum")
    with tempfile.TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        with tarfile.open(fileobj=file) as archive:
            archive.extractall(folder, filter="data")


def download(url: str) -> bytes:
    request = urllib.request.Request(url, headers={"User-Agent": "clustersum-setup"})
    with urllib.request.urlopen(request, timeout=60) as response:
        return response.read()


def main() -> None:
    link = Path(sys.argv[1]).absolute()
    if usable(link) or usable(os.environ.get("JAVA_HOME")):
        return
    folder = link.with_name("java-files")
    print(f"No Java 17 or newer found; fetching a runtime into {folder}")
    for fetch in (from_conda_forge, from_adoptium):
        shutil.rmtree(folder, ignore_errors=True)
        try:
            fetch(folder)
        except (OSError, ValueError, LookupError, subprocess.CalledProcessError) as error:
            print(f"{fetch.__name__}: {error}")
            continue
        for release in folder.rglob("release"):
            if usable(release.parent):
                link.unlink(missing_ok=True)
                link.symlink_to(release.parent.relative_to(link.parent))
                return
    mac = sys.platform == "darwin"
    command = "brew install --cask temurin@21" if mac else "sudo apt install default-jre-headless"
    sys.exit(f"Could not fetch Java. Install it with: {command}")


if __name__ == "__main__":
    main()
