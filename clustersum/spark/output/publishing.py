"""Adds a run's staged files to the output and takes out those that they replace.

Where no swap can do that in one step, a journal says what is to be done, and any later run can
finish it. Files have unique names, so a step that is taken twice, or late, harms nothing.
"""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass

from clustersum.errors import ClustersumError
from clustersum.spark.hadoop_path import HadoopPath
from clustersum.spark.output import exchange
from clustersum.spark.output.record import FOLDER

SUCCESS = "_SUCCESS"

Confirm = Callable[[], None]  # raises if this run no longer holds the output


@dataclass(frozen=True)
class Journal:
    """Names are relative to the dataset."""

    run_id: str
    added: list[str]
    retired: list[str]
    record: str


def staged_in(run: HadoopPath) -> HadoopPath:
    return run / "staged"


def publish(run: HadoopPath, output: HadoopPath, journal: Journal, confirm: Confirm) -> None:
    staged = staged_in(run)
    (staged / SUCCESS).write()
    confirm()
    if not _is_whole(journal, staged, staged):
        raise ClustersumError(f"staged files have vanished from {run}, so nothing was published")
    if output.renames_atomically and not output.exists():
        return staged.rename(output)
    old, new, draft = output.local, staged.local, (run / "draft").local
    if old and new and draft and exchange.assemble(old, journal.retired, new, draft):
        confirm()
        return exchange.exchange(draft, old)
    (run / "journal").write(json.dumps(asdict(journal)))
    confirm()  # after the journal: a run that takes over from here on will see it
    _apply(journal, run, output, confirm)


def has_begun(run: HadoopPath) -> bool:
    return (run / "journal").exists()


def finish(run: HadoopPath, output: HadoopPath, successor: str, confirm: Confirm) -> None:
    """Completes an earlier run's publishing if it had begun, and clears that run away."""
    if run.renames_atomically:  # should that run wake up, it finds nothing to publish
        taken = run.parent / f"{run.name.partition('.')[0]}.{successor}"
        run.rename(taken)
        run = taken
    if (run / "ready").exists():
        _finish_version_1(run, output)
    aside = run / "dataset"
    journal = _read_journal(run)
    if journal and _is_whole(journal, staged_in(run), aside if aside.exists() else output):
        _apply(journal, run, output, confirm)
    elif (aside / FOLDER).names():  # a stalled run may leave empty folders there
        raise ClustersumError(f"{run} holds the dataset but has lost files; restore that folder")
    (run / "journal").delete()
    run.delete()


def _read_journal(run: HadoopPath) -> Journal | None:
    try:
        return Journal(**json.loads((run / "journal").read())) if has_begun(run) else None
    except ValueError:  # its run died while writing it, before any step
        return None


def _is_whole(journal: Journal, staged: HadoopPath, dataset: HadoopPath) -> bool:
    """Whether every new file is still staged or already in place."""
    record = dataset / journal.record
    if not (staged / journal.record).exists() and not (
        record.exists() and journal.run_id.encode() in record.read()
    ):
        return False
    return all((staged / name).exists() or (dataset / name).exists() for name in journal.added)


def _apply(journal: Journal, run: HadoopPath, output: HadoopPath, confirm: Confirm) -> None:
    """Old files go before new ones come, so that no reader sees a row twice."""
    staged, aside = staged_in(run), run / "dataset"
    if not (staged / SUCCESS).exists() and not aside.exists():
        return  # it goes last, so all is done
    if output.renames_atomically and not aside.exists():
        output.rename(aside)  # better no dataset for a moment than a part of one
    dataset = aside if output.renames_atomically else output
    if (staged / SUCCESS).exists():
        for name in (SUCCESS, *journal.retired):
            confirm()
            (dataset / name).delete()
        for name in (*journal.added, journal.record):
            confirm()
            _move(staged / name, dataset / name)
        for folder in sorted(_folders(journal.retired), reverse=True):
            (dataset / folder).delete_if_empty()
        _move(staged / SUCCESS, dataset / SUCCESS)
    if dataset is aside:
        confirm()
        output.delete_if_empty()
        if output.exists():
            raise ClustersumError(f"{output} was made anew while its rows were in {aside}; move it")
        aside.rename(output)


def _folders(names: list[str]) -> set[str]:
    return {name[:end] for name in names for end, char in enumerate(name) if char == "/"}


def _move(source: HadoopPath, target: HadoopPath) -> None:
    """Renames, or finishes a rename that a store left half done."""
    if not source.exists():
        return
    if target.exists():
        if target.size() == source.size():
            return source.delete()
        target.delete()
    target.parent.make_folder()
    source.rename(target)


def _finish_version_1(run: HadoopPath, output: HadoopPath) -> None:
    """It staged the whole dataset, so a kill could leave the only copy of the rows here."""

    def merge(source: HadoopPath, target: HadoopPath) -> None:
        if not source.is_folder():
            return _move(source, target)
        for name in sorted(source.names(), key=SUCCESS.__eq__):
            merge(source / name, target / name)

    if not (run / "retired").exists():
        output.delete()
        (run / "retired").write()
    merge(staged_in(run), output)
    (run / "ready").delete()
