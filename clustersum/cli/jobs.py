"""What the two jobs share."""

from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import TYPE_CHECKING

from clustersum.config import require_given
from clustersum.settings import Settings
from clustersum.spark.session import spark_session

if TYPE_CHECKING:
    from clustersum.spark.output.record import Record


def run_night(settings: Settings, command: str) -> "Record":
    require_given(settings, "input", "output")
    if settings.profile:  # a wrong one is refused before Spark starts
        import_module("clustersum.salience.model").load_profile(settings.profile)
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(import_module, "clustersum.spark.job.night")  # while the JVM starts
        with spark_session(settings) as spark:
            return job.result().run_job(spark, settings, command)
