from clustersum.config import load_settings
from clustersum.encoding.bundle import prepare_bundle
from clustersum.encoding.manifest import Manifest
from tests.cluster.submitting import documented


def test_the_downloaded_folder_has_the_identity_of_the_hub_model(site):
    path = f"{site.folder}/.venv/bin:{site.environment['PATH']}"
    site.run(documented("Without the hub"), PATH=path, HF_HUB_DISABLE_TELEMETRY=1).succeed()
    hub, folder = (
        Manifest.read(prepare_bundle(load_settings({"preset": "fast"} | given)))
        for given in ({}, {"model": site.folder / "models/minilm"})
    )
    assert folder == hub
