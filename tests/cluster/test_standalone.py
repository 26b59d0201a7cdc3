import json
from contextlib import ExitStack

import pytest

from tests.cluster.processes import Program, free_ports, kill
from tests.cluster.submitting import documented
from tests.corpora import article, last_record, read_rows, write_articles

EXECUTOR, PYTHON = "CoarseGrainedExecutorBackend", "pyspark.daemon"


class Standalone:
    def __init__(self, site, stack):
        self._site, self._stack = site, stack
        [port] = free_ports(1)
        self.url = f"spark://127.0.0.1:{port}"
        self.master = self._start("master.Master", "127.0.0.1", "--port", port)
        self.master.wait_for(lambda: "ALIVE" in self.master.log)

    def add_worker(self, host):
        """Spark speculates only on another host, so each has its own loopback address."""
        room = ("--cores", 1, "--memory", "2g", "--work-dir", self._site.folder / "work")
        return self._start("worker.Worker", host, *room, self.url)

    def _start(self, name, host, *options):
        program = ("spark-class", f"org.apache.spark.deploy.{name}", "--host", host)
        no_rest = {"SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false"}
        arguments = (*program, "--webui-port", 0, *options)
        environment = self._site.environment | no_rest | {"SPARK_LOCAL_IP": host}
        return self._stack.enter_context(Program(arguments, self._site.folder, environment))


@pytest.fixture
def cluster(site, archive):
    with ExitStack() as stack:
        yield Standalone(site, stack)


def events(folder, kind):
    lines = (line for file in folder.glob("*/events_*") for line in file.read_text().splitlines())
    return [event for event in map(json.loads, lines) if event["Event"].endswith(kind)]


def test_executors_that_come_late_stall_and_are_lost(cluster, site, summarizer):
    source, out = write_articles(site.folder / "in.parquet", 120), site.folder / "out"
    (log := site.folder / "events").mkdir()
    site.configure(preset="fast", input=str(source), output=str(out), part_megabytes=0.0005)
    site.scale_down(
        {
            "spark.dynamicAllocation.enabled": "true",
            "spark.dynamicAllocation.executorIdleTimeout": "600s",
            "spark.speculation": "true",
            "spark.speculation.quantile": 0.5,
            "spark.speculation.multiplier": 0.1,  # a first task includes unpacking the archive
            "spark.speculation.task.duration.threshold": "5s",
            "spark.eventLog.enabled": "true",
            "spark.eventLog.compress": "false",
            "spark.eventLog.dir": log,
        }
    )
    run = site.run(documented("Standalone"), MASTER=cluster.url)
    run.wait_for(lambda: "waiting for executors" in run.log)
    first = cluster.add_worker("127.0.0.2")

    # Its first task stalls, and only a speculative copy on a second machine can end that.
    run.wait_for(lambda: len(first.members(PYTHON)) > 1)
    for process in first.members(PYTHON):
        process.suspend()
    second = cluster.add_worker("127.0.0.3")
    run.wait_for(lambda: list(site.folder.glob(".out.clustersum/parts/*/*/_finished")))

    # A machine goes, with its shuffle files. Then the last executor dies, and is replaced.
    for program in (run, cluster.master, first, second):
        program.require_loopback()
    first.kill()
    kill(*second.members(EXECUTOR, "java"))
    run.succeed()

    assert len(events(log, "ExecutorRemoved")) >= 2
    assert any(start["Task Info"]["Speculative"] for start in events(log, "TaskStart"))
    expected = summarizer(encoder="static", sentences=3).batch(map(article, range(120)))
    rows = sorted((row["id"], row["summary"]) for row in read_rows(out))
    assert rows == [(id, summary.summary) for id, summary in enumerate(expected)]
    assert last_record(out)["rows"]["summarized"] == 120
