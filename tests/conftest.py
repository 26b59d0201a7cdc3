import os
from dataclasses import dataclass
from itertools import count

import pytest

from clustersum import Summarizer
from clustersum.cli import main
from clustersum.config import load_settings
from clustersum.encoding.bundle import prepare_bundle
from clustersum.spark.session import spark_session
from clustersum.summarizer import load_resources
from tests.corpora import TEXTS, write_parquet

os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
# Optimizing the code of such short queries takes longer than running it.
os.environ.setdefault("SPARK_SUBMIT_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")


@pytest.fixture(scope="session")
def resources():
    return load_resources(load_settings({}))


@pytest.fixture(scope="session")
def summarizer(resources):
    """Builds a Summarizer on the one loaded default model."""
    return lambda **settings: Summarizer.using(resources.changed(load_settings(settings)))


@pytest.fixture(scope="session")
def spark():
    for preset in ("default", "fast"):
        prepare_bundle(load_settings({"preset": preset}))
    with spark_session(load_settings({"master": "local[2]"})) as session:
        yield session


@dataclass
class Result:
    code: int
    out: str
    err: str

    def refused(self, *words, code=2):
        assert self.code == code, self.err
        message = [line for line in self.err.splitlines() if not line.startswith("summarized")]
        assert len(message) == 1
        assert all(word in message[0] for word in words), message
        return True


@pytest.fixture
def command(capsys):
    def run(*arguments):
        capsys.readouterr()
        return Result(main(list(map(str, arguments))), *capsys.readouterr())

    return run


@pytest.fixture
def job(spark, command):
    """The real job in this process's Spark, with the quick preset unless one is named."""

    def run(source, output, *options, succeeds=True):
        preset = () if "--preset" in options else ("--preset", "fast")
        result = command("summarize", "--input", source, "--output", output, *preset, *options)
        assert result.code == 0 or not succeeds, result.err
        return result

    return run


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out [1]"


@pytest.fixture
def night(job, tmp_path, out):
    """Runs the job on these columns, into `out`."""
    numbers = count()

    def run(*options, succeeds=True, **columns):
        source = write_parquet(tmp_path / f"night-{next(numbers)}.parquet", **columns)
        return job(source, out, *options, succeeds=succeeds)

    return run


@pytest.fixture
def production(monkeypatch):
    """Spark's settings for a large input: generated code, adaptive plans, many partitions."""
    monkeypatch.setattr("clustersum.spark.job.night._SMALL_INPUT_BYTES", 0)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """Saves a small random model with a bare BERT vocabulary, as Chinese ALBERT models have."""
    import torch
    import transformers

    text = "".join(TEXTS.values()).lower()
    characters = sorted(set(text) - set(" \n"))
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    words += [f"##{character}" for character in characters if character.isascii()]
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4}

    def build(kind, **extra):
        folder = tmp_path_factory.mktemp(kind)
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(kind, vocab_size=len(words), **sizes, **extra)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        (folder / "vocab.txt").write_text("\n".join(words), encoding="utf-8")
        return folder

    return build


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CLUSTERSUM_CACHE", str(tmp_path / "cache"))
