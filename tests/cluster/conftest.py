"""Trials on real clusters and stores. They run only when their folder is named."""

import hashlib
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.cluster.fetch import STORE
from tests.cluster.submitting import Site, documented
from tests.corpora import ROOT

_HERE = Path(__file__).parent
_PACKED = ("clustersum/**/*.*", "scripts/pack_*", "conf/*.toml", "*.toml", "*.txt", "dist/*.gz")


def pytest_ignore_collect(config):
    named = (Path(argument.partition("::")[0]).resolve() for argument in config.args)
    return None if any(path.is_relative_to(_HERE.resolve()) for path in named) else True


@pytest.fixture(scope="session", autouse=True)
def _stops_services_when_terminated():
    def interrupt(*_):
        signal.signal(signal.SIGTERM, lambda *_: None)  # make passes on a second one
        raise KeyboardInterrupt

    earlier = signal.signal(signal.SIGTERM, interrupt)
    yield
    signal.signal(signal.SIGTERM, earlier)


@pytest.fixture
def site(tmp_path):
    with ExitStack() as stack:
        yield Site(tmp_path, stack)


@pytest.fixture(scope="session")
def archive():
    """Packed again only if it, or what goes into it, has changed."""

    def state():
        files = sorted(f for pattern in _PACKED for f in ROOT.glob(pattern) if f.suffix != ".pyc")
        return hashlib.sha256(repr([(f, f.stat().st_mtime_ns) for f in files]).encode()).hexdigest()

    stamp = STORE / "packed"
    if not stamp.exists() or stamp.read_text() != state():
        subprocess.run(["bash", "-euc", documented("The archive")], cwd=ROOT, check=True)
        STORE.mkdir(parents=True, exist_ok=True)
        stamp.write_text(state())
    return ROOT / "dist/environment.tar.gz"
