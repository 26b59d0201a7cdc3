import hashlib
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers

from clustersum import Summarizer
from clustersum.config import load_settings
from clustersum.encoding.bundle import prepare_bundle
from clustersum.encoding.manifest import Manifest
from clustersum.encoding.source import drop_damaged_downloads, locate
from clustersum.errors import UsageError
from clustersum.settings import DEFAULT_MODEL
from clustersum.steps.resources import Model
from clustersum.text.document import read_document
from tests.corpora import TEXTS

SENTENCES = [*read_document("\n".join(TEXTS.values())).normalized, "好", "x " * 300, "Привет, мир"]


def cosines(found, expected):
    return (
        (found * expected).sum(1) / np.linalg.norm(found, axis=1) / np.linalg.norm(expected, axis=1)
    )


def hidden_states(model, ids):
    with torch.no_grad():
        return [
            s[0].numpy()
            for s in model(torch.tensor([ids]), output_hidden_states=True).hidden_states
        ]


def load(**given):
    settings = load_settings(given)
    bundle = prepare_bundle(settings)
    return Model(bundle, settings, threads=1).transformer, Manifest.read(bundle)


def test_the_default_model_stays_close_to_fp32(resources):
    folder = locate(DEFAULT_MODEL)
    model = transformers.AutoModel.from_pretrained(folder)
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(
        SENTENCES, truncation=True, max_length=128
    )
    expected = np.array([hidden_states(model, ids)[-1].mean(0) for ids in tokens["input_ids"]])
    assert cosines(resources.model.transformer.encode(SENTENCES), expected).min() > 0.995
    assert Manifest.read(prepare_bundle(load_settings({"device": "cpu"}))).precision == "int8"


def test_a_vector_is_bit_identical_alone_and_in_a_batch(resources):
    encode = resources.model.transformer.encode
    assert (encode(SENTENCES) == np.concatenate([encode([s]) for s in SENTENCES])).all()


@pytest.mark.parametrize(
    ("kind", "given", "engine", "expect"),
    [
        ("bert", {"layers": -2, "special_tokens": False}, "onnx", lambda s: s[-2].mean(0)),
        (
            "bert",
            {"layers": "0,2", "combine": "concat", "pooling": "max"},
            "onnx",
            lambda s: np.r_[s[0].max(0), s[2].max(0)],
        ),
        (
            "roberta",
            {"layers": [-1, -2], "pooling": "cls"},
            "onnx",
            lambda s: (s[-1][0] + s[-2][0]) / 2,
        ),
        (
            "albert",
            {"layers": 1, "pooling": "median"},
            "torch",
            lambda s: torch.tensor(s[1]).median(0)[0].numpy(),
        ),
        ("gpt2", {"layers": 1}, "torch", lambda s: s[1].mean(0)),
    ],
)
def test_layers_and_pooling_match_transformers(tiny_model, own_cache, kind, given, engine, expect):
    folder = tiny_model(kind)
    encoder, manifest = load(model=folder, precision="fp32", device="cpu", **given)
    model = transformers.AutoModel.from_pretrained(folder)
    expected = [expect(hidden_states(model, ids)) for ids in encoder.tokenize(SENTENCES[:20])]
    assert manifest.engine == engine
    assert manifest.depth == max(manifest.layers) + (
        kind == "gpt2"
    )  # its final norm needs one more
    assert np.allclose(encoder.encode(SENTENCES[:20]), expected, atol=1e-4)


def test_the_classic_presets_on_models_of_their_shape(tiny_model, own_cache):
    albert = Summarizer(preset="classic-albert", model=tiny_model("albert", embedding_size=16))
    clauses = albert(TEXTS["metro"]).sentences
    assert len(clauses) == len({clause.cluster for clause in clauses}) == 10
    assert any(clause.text.endswith("，") for clause in clauses)
    bert = Summarizer(preset="classic-bert", model=tiny_model("bert"))
    assert bert(TEXTS["battery"]).sentences[0].index == 0
    for summarizer in (albert, bert):
        assert summarizer("港口今日重开。货轮陆续进港。积压预计三天清完。").summary


def test_objects_and_a_separate_tokenizer(tiny_model, own_cache, tmp_path):
    folder = tiny_model("bert")
    model = transformers.AutoModel.from_pretrained(folder)
    tokenizer = transformers.BertTokenizer.from_pretrained(folder)
    model.save_pretrained(tmp_path / "bare")
    summaries = [
        Summarizer(pick="nearest", sentences=3, **source)(TEXTS["tea"])
        for source in (
            {"model": folder},
            {"model": model, "tokenizer": tokenizer},
            {"model": tmp_path / "bare", "tokenizer": folder},
        )
    ]
    assert summaries[0].status == "ok"
    assert summaries[0] == summaries[1] == summaries[2]


def test_a_gpu_bundle_is_half_precision_torch(tiny_model, own_cache):
    manifest = Manifest.read(
        prepare_bundle(load_settings({"model": tiny_model("bert"), "device": "cuda"}))
    )
    assert (manifest.engine, manifest.precision, manifest.device) == ("torch", "fp16", "cuda")


def test_wrong_models_are_named(tiny_model, own_cache, tmp_path):
    for given, cause in [
        ({"model": tmp_path / "absent"}, "does not exist"),
        ({"model": tmp_path}, "lacks a model's files"),
        ({"model": tiny_model("bert"), "layers": 9}, "-4 to 3"),
        ({"model": tiny_model("albert"), "precision": "int8"}, "int8 needs"),
    ]:
        with pytest.raises(UsageError, match=cause):
            Summarizer(**given)


def test_a_cached_model_needs_no_network_no_torch_and_no_telemetry(resources):
    code = (
        "import os, socket, sys; socket.socket.connect = None; import clustersum;"
        "assert not {'torch', 'pyspark', 'numpy'} & sys.modules.keys();"
        f"print(clustersum.Summarizer(pick='nearest', device='cpu')({TEXTS['tea']!r}).status);"
        "assert not {'torch', 'pyspark'} & sys.modules.keys();"
        "assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "ok\n"


@pytest.mark.parametrize("name", ["rows.npy", "manifest.json", "sizes.json"])
def test_a_truncated_file_in_the_cache_is_rebuilt(tiny_model, own_cache, name):
    given = {"model": tiny_model("bert", intermediate_size=32), "preset": "fast"}
    expected = Summarizer(**given)(TEXTS["tea"])
    os.truncate(prepare_bundle(load_settings(given)) / name, 20)
    assert Summarizer(**given)(TEXTS["tea"]) == expected


def test_only_a_damaged_download_is_dropped(tmp_path):
    (tmp_path / "blobs").mkdir()
    for name, content in (("config.json", b"{}"), ("tokenizer.json", b"[]")):
        blob = tmp_path / "blobs" / hashlib.sha1(b"blob 2\0" + content).hexdigest()
        blob.write_bytes(content)
        (tmp_path / name).symlink_to(blob)
    assert not drop_damaged_downloads(tmp_path)
    os.truncate(blob, 1)
    assert drop_damaged_downloads(tmp_path)
    assert [file.name for file in tmp_path.glob("*.json")] == ["config.json"]
