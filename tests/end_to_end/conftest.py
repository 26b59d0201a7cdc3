import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.corpora import ROOT


class Process:
    def __init__(self, arguments, folder, environment):
        self.folder = folder
        with (folder / "log").open("w") as log:
            self.popen = psutil.Popen(
                list(map(str, arguments)),
                cwd=folder,
                env=environment,
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def family(self):
        return [self.popen, *self.popen.children(recursive=True)]

    def wait_for(self, condition):
        deadline = time.monotonic() + 240
        while not (found := condition()):
            assert self.popen.poll() is None, self.log
            assert time.monotonic() < deadline, self.log
            time.sleep(0.05)
        return found

    def reach(self):
        self.wait_for((self.folder / "reached").exists)

    def go_on(self):
        (self.folder / "reached").unlink()

    def finish(self):
        return self.popen.wait(300)

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            family = self.family()
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            self.popen.wait()


@pytest.fixture
def start(tmp_path_factory):
    """Starts a program of this environment, as from a shell in which nothing is activated."""
    started = []
    plain = {k: v for k, v in os.environ.items() if not k.startswith(("SPARK_HOME", "PYSPARK"))}

    def run(program, *arguments, **environment):
        folder = tmp_path_factory.mktemp("process")
        variables = {k: str(v) for k, v in (plain | environment).items() if v is not None}
        started.append(
            Process([Path(sys.executable).with_name(program), *arguments], folder, variables)
        )
        return started[-1]

    yield run
    for process in started:
        process.kill()


@pytest.fixture
def disturbed():
    return ROOT / "tests/end_to_end/disturbed.py"
