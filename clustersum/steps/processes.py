"""Shortlists on every core. That step is Python, so threads would not help."""

import os
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from pathlib import Path

from clustersum.salience.profile import Profile
from clustersum.segments import batches
from clustersum.settings import Settings
from clustersum.steps.candidates import BATCH_SIZE, Request, Shortlisted, size_of
from clustersum.steps.resources import Model, Resources
from clustersum.steps.shortlist import shortlist

_LEAST_SIZE = 12 * BATCH_SIZE  # less is done before the processes have started
_SIZE_OF_A_PROCESS = 3 * BATCH_SIZE
_IDLE_SECONDS = 20


def shortlist_on_all_cores(requests: list[Request], resources: Resources) -> Iterable[Shortlisted]:
    size, model = sum(map(size_of, requests)), resources.model
    cells = (cell for r in requests for cell in (*r.texts, *r.titles, r.query))
    if model.threads == 1 or size < _LEAST_SIZE or not all(map(_can_be_sent, cells)):
        return shortlist(requests, resources)
    # Unlike multiprocessing, joblib neither forks threads nor runs the caller's script again.
    from joblib import Parallel, delayed, parallel_config

    shared = model.bundle, resources.settings, resources.salience.profile.to_json()
    work = (delayed(_in_process)(own, *shared) for own in batches(requests, size_of, BATCH_SIZE))
    with parallel_config("loky", inner_max_num_threads=1, idle_worker_timeout=_IDLE_SECONDS):
        processes = min(model.threads, size // _SIZE_OF_A_PROCESS)
        return chain.from_iterable(Parallel(processes, batch_size=1, max_nbytes=None)(work))


def _can_be_sent(cell: object) -> bool:
    return isinstance(cell, str | bytes | int | float | None)


def _in_process(
    requests: list[Request], bundle: Path, settings: Settings, profile: str
) -> list[Shortlisted]:
    return list(shortlist(requests, _resources(bundle, settings, profile)))


@lru_cache(maxsize=1)
def _resources(bundle: Path, settings: Settings, profile: str) -> Resources:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    return Resources(settings, Profile.from_json(profile), Model(bundle, settings, threads=1))
