"""What a driver finds in the archive of `make dist`, which has no torch."""

import shutil
from dataclasses import replace

import pytest

from clustersum.config import load_settings
from clustersum.encoding.bundle import prepare_bundle
from clustersum.errors import UsageError
from scripts.pack_models import link_copies, pack


@pytest.fixture
def settings(tiny_model, own_cache):
    return load_settings({"model": tiny_model("bert", intermediate_size=32), "device": "cpu"})


@pytest.fixture
def bundles(settings, tmp_path, monkeypatch):
    packed = pack(settings, tmp_path / "environment", torch=None)
    link_copies(packed)
    shutil.rmtree(tmp_path / "cache")
    monkeypatch.setattr("sys.prefix", str(tmp_path / "environment"))
    monkeypatch.setattr("clustersum.encoding.bundle.find_spec", lambda name: None)
    return packed


def test_a_packed_model_needs_no_folder_and_no_cache(settings, bundles, tmp_path):
    shutil.rmtree(settings.model)
    forms = (settings, replace(settings, encoder="static"))
    assert set(map(prepare_bundle, forms)) == bundles
    assert not (tmp_path / "cache").exists()
    assert [(bundle / "tokenizer.json").stat().st_nlink for bundle in bundles] == [2, 2]


def test_a_folder_that_is_there_counts_by_its_content(settings, bundles, tiny_model):
    assert prepare_bundle(settings) in bundles
    shutil.copytree(tiny_model("bert", intermediate_size=16), settings.model, dirs_exist_ok=True)
    with pytest.raises(UsageError, match="make dist"):
        prepare_bundle(settings)


def test_another_hub_model_is_refused_before_any_download(settings, bundles, monkeypatch):
    monkeypatch.setattr("clustersum.encoding.bundle.locate", None)
    with pytest.raises(UsageError, match=r"no converted some/model .* no torch"):
        prepare_bundle(replace(settings, model="some/model"))


def test_a_model_that_runs_on_torch_is_not_packed_without_it(tiny_model, own_cache, tmp_path):
    model = tiny_model("albert", intermediate_size=32, embedding_size=16)
    with pytest.raises(UsageError, match="TORCH=cpu"):
        pack(load_settings({"model": model}), tmp_path / "environment", torch=None)
