"""Fits the shipped profile to a folder of the public corpora."""

import sys
from pathlib import Path

from benchmarks.corpora import BUDGETS, TITLED, fitted_rows
from clustersum.encoding.bundle import prepare_bundle
from clustersum.evaluation.fitting import fit_profile
from clustersum.salience.profile import SHIPPED
from clustersum.settings import Settings
from clustersum.steps.resources import Model

if __name__ == "__main__":
    examples = [e for name in (*BUDGETS, *TITLED) for e in fitted_rows(Path(sys.argv[1]), name)]
    settings = Settings(encoder="static")
    model = Model(prepare_bundle(settings), settings, threads=1)
    SHIPPED.write_text(fit_profile(examples, model.static, None).to_json(), encoding="utf-8")
