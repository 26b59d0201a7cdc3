"""Models as their authors meant them, their identity, and the GPU's batches."""

import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

from clustersum import Summarizer
from clustersum.config import load_settings
from clustersum.encoding import source
from clustersum.encoding.bundle import prepare_bundle
from clustersum.encoding.head import POOLINGS, Head
from clustersum.encoding.manifest import Manifest
from clustersum.encoding.table import TokenTable
from clustersum.encoding.torch_engine import TorchEngine
from clustersum.encoding.transformer import TransformerEncoder
from clustersum.errors import UsageError
from clustersum.salience.profile import Profile
from clustersum.spark.pipeline import broadcast
from clustersum.steps.resources import Model
from tests.corpora import TEXTS

SENTENCES = [text[: 3 + 9 * n] for n, text in enumerate(TEXTS.values())] + ["The Port " * 30]


@pytest.fixture
def authored(tiny_model, own_cache, tmp_path):
    def save(*steps, kind="bert", limit=64, **options):
        folder = tiny_model(kind, intermediate_size=32)
        transformers.BertTokenizer.from_pretrained(folder).save_pretrained(folder)
        first = modules.Transformer(str(folder), max_seq_length=limit)
        model = SentenceTransformer(modules=[first, *steps], device="cpu", **options)
        model.save(str(tmp_path / "model"), create_model_card=False)
        return model, tmp_path / "model"

    return save


def vectors(**given):
    settings = load_settings({"precision": "fp32", "device": "cpu"} | given)
    return Model(prepare_bundle(settings), settings, 1).transformer.encode(SENTENCES)


PROMPT = {"prompts": {"passage": "passage: "}, "default_prompt_name": "passage"}
SHAPES = {
    "as BGE": (lambda: [modules.Pooling(32, "cls"), modules.Normalize()], {}),
    "as LaBSE": (
        lambda: [modules.Pooling(32, "cls"), modules.Dense(32, 16), modules.Normalize()],
        {},
    ),
    "several poolings": (
        lambda: [modules.Pooling(32, ["max", "mean_sqrt_len_tokens"])],
        {"limit": 20},
    ),
    "last token": (
        lambda: [modules.Pooling(32, "lasttoken"), modules.LayerNorm(32)],
        {"kind": "albert"},
    ),
    "a prompt": (lambda: [modules.Pooling(32, "mean")], PROMPT | {"truncate_dim": 8}),
    "an unpooled prompt": (
        lambda: [
            modules.Pooling(32, ["mean", "weightedmean"], include_prompt=False),
            modules.Dense(64, 8, False, torch.nn.GELU(), use_residual=True),
        ],
        PROMPT,
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_vectors_match_sentence_transformers(authored, shape):
    steps, options = SHAPES[shape]
    model, folder = authored(*steps(), **options)
    assert np.allclose(vectors(model=folder), model.encode(SENTENCES), atol=2e-4)


def test_an_older_configuration_and_the_users_own_pooling(authored):
    model, folder = authored(modules.Pooling(32, "cls"), modules.Dense(32, 16))
    older = {"word_embedding_dimension": 32, "pooling_mode_cls_token": True}
    (folder / "1_Pooling/config.json").write_text(json.dumps(older))
    assert np.allclose(vectors(model=folder), model.encode(SENTENCES), atol=2e-4)
    states = model.encode(SENTENCES, output_value="token_embeddings")
    assert np.allclose(
        vectors(model=folder, pooling="mean"), [s.mean(0) for s in states], atol=2e-4
    )
    assert Summarizer(model=model, vectors="summary")(TEXTS["tea"]).summary_vector.shape == (16,)
    shutil.rmtree(folder / "2_Dense")
    with pytest.raises(UsageError, match="2_Dense"):
        vectors(model=folder)


@pytest.mark.parametrize("kind", ["bert", "roberta", "gpt2"])
def test_padded_batches_are_full_and_change_no_vector(tiny_model, own_cache, kind):
    folder = tiny_model(kind)
    settings = load_settings({"model": folder, "preset": "fast"})
    bundle, model = prepare_bundle(settings), transformers.AutoModel.from_pretrained(folder).eval()
    parts = (
        TorchEngine(model, [1, 3]),
        Head(list(POOLINGS), "concat", skipped=1),
        TokenTable(bundle),
    )
    alone, padded = (
        TransformerEncoder(*parts, replace(Manifest.read(bundle), device=device), settings)
        for device in ("cpu", "cuda")
    )
    assert np.allclose(padded.encode(SENTENCES), alone.encode(SENTENCES), atol=1e-4)
    lengths = np.random.default_rng(0).integers(5, 128, 5000).tolist()
    assert sum(lengths) / 16_384 / len(list(padded.batches(lengths))) > 0.85


def test_a_worker_keeps_a_model_for_each_card(monkeypatch):
    settings = load_settings({"preset": "fast"})
    bundle = prepare_bundle(settings)
    sent = broadcast.BroadcastModel(
        settings, Profile.load(None).to_json(), bundle.name, broadcast._InPlace(bundle), None
    )
    models = []
    monkeypatch.setattr(broadcast.os, "environ", {})
    for card in "010":
        given = {"gpu": SimpleNamespace(addresses=[card])}
        task = SimpleNamespace(cpus=lambda: 0.5, resources=given.copy)
        monkeypatch.setattr(broadcast.TaskContext, "get", lambda task=task: task)
        models.append(sent.open().model)
    assert models[0] is models[2] is not models[1]


def test_a_copy_has_the_identity_of_its_model(tiny_model, own_cache, tmp_path):
    folder = tiny_model("bert", intermediate_size=32)
    for loader in (transformers.AutoModel, transformers.BertTokenizer):
        loader.from_pretrained(folder).save_pretrained(tmp_path / "saved")
    shutil.copytree(folder, tmp_path / "copied", copy_function=shutil.copy)
    folders = (
        folder,
        tmp_path / "copied",
        tmp_path / "saved",
        tiny_model("bert", intermediate_size=16),
    )
    bundles = [prepare_bundle(load_settings({"model": f, "preset": "fast"})) for f in folders]
    first, _, saved, other = (Manifest.read(bundle).revision for bundle in bundles)
    assert bundles[0] == bundles[1]
    assert first == saved != other


def test_a_converted_hub_model_needs_no_download(monkeypatch):
    settings = load_settings({"preset": "fast"})
    bundle, commit = prepare_bundle(settings), source.locate(settings.model).name
    assert prepare_bundle(replace(settings, model_revision=commit)) == bundle
    monkeypatch.setattr("clustersum.encoding.bundle.locate", None)
    assert prepare_bundle(settings) == bundle


def test_an_unwritable_home_has_a_private_cache(monkeypatch, tmp_path):
    for name in ("CLUSTERSUM_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", "/dev/null")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert source.cache_folder().parent == tmp_path
    assert source.cache_folder().stat().st_mode & 0o077 == 0
