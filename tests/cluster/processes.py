"""Starts programs, and ends them with all that they started."""

import ipaddress
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import psutil
import pyspark

SPARK_HOME = Path(pyspark.__file__).parent
_PATIENCE_SECONDS = 420
_MARK = "CLUSTERSUM_TRIAL"  # in the environment, which an orphan keeps
_numbers = count()


def java_home():
    fetched = Path(sys.prefix, "java")
    named = str(fetched) if fetched.is_dir() else os.environ.get("JAVA_HOME")
    return named or str(Path(shutil.which("java")).resolve().parents[1])


def plain_environment():
    """As on a cluster's machine: Spark's own scripts on PATH, and nobody's cloud account."""
    foreign = ("SPARK", "PYSPARK", "HADOOP", "YARN", "AWS_", "VIRTUAL_ENV", "PYTHON")
    return {name: value for name, value in os.environ.items() if not name.startswith(foreign)} | {
        "PATH": f"{SPARK_HOME / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "JAVA_HOME": java_home(),
        "SPARK_HOME": str(SPARK_HOME),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def free_ports(number):
    with ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(number)
        ]
        return [server.getsockname()[1] for server in servers]


class Program:
    """Its log stays in its folder."""

    def __init__(self, arguments, folder, environment=None):
        number = next(_numbers)
        self._log, self._mark = folder / f"{number}.log", f"{os.getpid()}-{number}"
        variables = (environment or plain_environment()) | {_MARK: self._mark}
        with self._log.open("w") as log:
            self._popen = subprocess.Popen(
                list(map(str, arguments)),
                cwd=folder,
                env={name: str(value) for name, value in variables.items()},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    @property
    def tail(self):
        return f"{self._log}:\n{self.log[-4000:]}"

    def family(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get(_MARK) == self._mark:
                    found += [process, *process.children(recursive=True)]
        return list(dict.fromkeys(found))

    def members(self, word, name=""):
        """Those with an argument that ends in `word`."""
        found = []
        for process in self.family():
            with suppress(psutil.Error):
                fits = any(argument.endswith(word) for argument in process.cmdline())
                if fits and process.name().startswith(name):
                    found.append(process)
        return found

    def wait_for(self, condition):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (found := condition()):
            assert self._popen.poll() is None, self.tail
            assert time.monotonic() < deadline, self.tail
            time.sleep(0.1)
        return found

    def finish(self):
        with suppress(subprocess.TimeoutExpired):
            return self._popen.wait(_PATIENCE_SECONDS)
        raise AssertionError(self.tail)

    def succeed(self):
        assert self.finish() == 0, self.tail
        return self

    def require_loopback(self):
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                for c in process.net_connections("tcp"):
                    address = (c.raddr or c.laddr).ip.removeprefix("::ffff:")
                    if c.raddr or c.status == psutil.CONN_LISTEN:
                        assert ipaddress.ip_address(address).is_loopback, (c, process.cmdline())

    def kill(self):
        while family := self.family():
            kill(*family)
            time.sleep(0.05)
        self._popen.kill()
        self._popen.wait()


def kill(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
