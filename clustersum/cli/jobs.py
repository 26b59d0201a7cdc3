"""What the two jobs share."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import TYPE_CHECKING, Any

from clustersum.config import load_settings, require_given
from clustersum.errors import UsageError
from clustersum.settings import Settings
from clustersum.spark.job.outcome import reporting
from clustersum.spark.session import spark_session

if TYPE_CHECKING:
    from clustersum.spark.output.record import Record


def run_night(
    given: dict[str, Any], command: str, adapt: Callable[[Settings], Settings] = lambda s: s
) -> "Record":
    try:
        settings = adapt(load_settings(given))
        require_given(settings, "input", "output")
        if settings.profile:  # a wrong one is refused before Spark starts
            import_module("clustersum.salience.model").load_profile(settings.profile)
    except UsageError:
        if uri := given.get("outcome_file"):  # only Spark can reach it
            with spark_session(Settings()) as spark, reporting(spark, uri, given.get("output")):
                raise
        raise
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(import_module, "clustersum.spark.job.night")  # while the JVM starts
        with (
            spark_session(settings) as spark,
            reporting(spark, settings.outcome_file, settings.output),
        ):
            return job.result().run_job(spark, settings, command)
