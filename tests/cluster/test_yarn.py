import json
import re
import tarfile
from datetime import date, timedelta

import pytest

from tests.cluster.fetch import python_environment
from tests.cluster.hadoop import minicluster
from tests.cluster.processes import Program, kill
from tests.cluster.submitting import documented
from tests.corpora import TEXTS, article, write_articles, write_parquet

DAY = "2027-01-04"
OUTPUT, WORK = "/data/summaries", "/data/.summaries.clustersum"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with minicluster(tmp_path_factory.mktemp("hadoop")) as started:
        yield started


@pytest.fixture
def hadoop(cluster, site, archive):
    site.environment["HADOOP_CONF_DIR"] = cluster.conf
    site.environment["PATH"] = f"{cluster.programs}:{site.environment['PATH']}"
    site.set_defaults(cluster.spark_defaults())
    if not cluster.glob("/apps/clustersum/*"):
        site.run(documented("YARN")).succeed()
    yield cluster
    cluster.clear()


def put_sample(hadoop, site):
    file = write_parquet(site.folder / "in.parquet", id=list(TEXTS), text=list(TEXTS.values()))
    hadoop.put(file, "/data/articles/in.parquet")


def summaries(hadoop):
    return {row["id"]: row["summary"] for row in hadoop.rows(OUTPUT)}


def outcome(hadoop):
    return hadoop.read_json(f"/data/outcomes/{DAY}.json")


def test_the_archive_has_no_torch_and_no_cuda(archive):
    with tarfile.open(archive) as packed:
        names = [name.lower().split("/") for name in packed.getnames()]
    packages = {parts[4] for parts in names if parts[3:4] == ["site-packages"] and parts[4:]}
    assert "onnxruntime" in packages
    assert [p for p in packages if p.startswith(("torch", "nvidia", "triton", "cuda"))] == []


def test_client_mode_with_the_settings_as_shipped(hadoop, site, summarizer):
    put_sample(hadoop, site)
    run = site.run(documented("Client mode"))
    run.wait_for(lambda: hadoop.program.members("ExecutorBackend", "java"))
    for program in (run, hadoop.program):
        program.require_loopback()
    run.succeed()
    expected = summarizer(sentences=3)
    assert summaries(hadoop) == {id: expected(text).summary for id, text in TEXTS.items()}
    assert hadoop.glob(WORK) == []


def test_cluster_mode_needs_no_home_and_no_hub(hadoop, site, summarizer):
    put_sample(hadoop, site)
    site.scale_down()
    run = site.run(documented("Cluster mode"), DAY=DAY)
    driver, *_ = run.wait_for(lambda: hadoop.program.members("summarize.py", "python"))
    assert driver.environ()["HOME"] == "/dev/null/home"
    assert driver.environ()["HF_HUB_OFFLINE"] == "1"
    run.succeed()
    expected = summarizer(sentences=3)
    assert summaries(hadoop) == {id: expected(text).summary for id, text in TEXTS.items()}
    assert (outcome(hadoop)["exit_code"], outcome(hadoop)["outcome"]) == (0, "published")


def test_a_killed_driver_resumes_on_another_machine(hadoop, site):
    hadoop.put(write_articles(site.folder / "in.parquet", 60), "/data/articles/in.parquet")
    site.scale_down()
    site.configure(preset="fast", part_megabytes=0.0005)
    run = site.run(documented("Cluster mode"), DAY=DAY)
    run.wait_for(lambda: hadoop.glob(f"{WORK}/parts/*/*/_finished"))
    driver = hadoop.program.members("summarize.py")
    for process in driver:
        process.suspend()
    assert outcome(hadoop)["outcome"] == "running"
    # Here the second attempt could see that these processes are gone. On a cluster it cannot.
    [lock] = hadoop.glob(f"{WORK}/locks/*")
    hadoop.write(lock, json.dumps({"host": "another machine", "processes": [1]}))
    kill(*driver)
    run.succeed()

    assert outcome(hadoop)["outcome"] == "published"
    _, second = hadoop.driver_logs(outcome(hadoop)["application"])
    assert "waiting up to 60 seconds" in second
    assert 0 < hadoop.read_json(f"{OUTPUT}/_runs/run-000001.json")["rows"]["reused"] < 60
    rows = hadoop.rows(OUTPUT)
    assert sorted(row["id"] for row in rows) == list(range(60))
    assert all(s["text"] in article(row["id"]) for row in rows for s in row["sentences"])
    assert hadoop.glob(WORK) == []


@pytest.mark.parametrize(
    ("settings", "code", "name", "words"),
    [
        ({"layers": [3]}, 2, "refused", "make dist CONFIG"),
        ({"sentences": -1}, 2, "refused", "sentences"),
        ({"preset": "fast"}, 3, "rejected", "got no summary"),
    ],
    ids=["a model that was not packed", "a wrong setting", "empty texts"],
)
def test_the_outcome_says_what_yarn_cannot(hadoop, site, settings, code, name, words):
    empty = write_parquet(site.folder / "in.parquet", id=[1], text=[""])
    hadoop.put(empty, "/data/articles/in.parquet")
    site.scale_down({"spark.yarn.maxAppAttempts": 1})
    site.configure(**settings)
    assert site.run(documented("Cluster mode"), DAY=DAY).finish() == 1
    found = outcome(hadoop)
    assert (found["exit_code"], found["outcome"]) == (code, name)
    assert words in found["message"]
    assert hadoop.glob(OUTPUT) == []


def put_days(hadoop, site, last):
    """A row for each of three days. Returns the middle one."""
    days = [str(last - timedelta(back)) for back in range(3)]
    for day in days:
        file = write_parquet(site.folder / "in.parquet", id=[day], text=[article(0)])
        hadoop.put(file, f"/data/articles/day={day}/in.parquet")
    site.scale_down()
    site.configure(preset="fast")
    return days[1]


def test_the_cron_line_takes_yesterday(hadoop, site):
    yesterday = put_days(hadoop, site, date.today())
    (site.folder / "nightly.sh").write_text(documented("Client mode").rstrip() + ' "$@"\n')
    *variables, entry = documented("cron", "crontab").splitlines()
    here = site.environment | {"CLUSTERSUM": site.folder}
    names = [line.partition("=")[0] for line in variables]
    # cron sets HOME, and the other two keep this Spark on loopback.
    names += ["SPARK_CONF_DIR", "SPARK_LOCAL_IP", "HOME"]
    command = entry.split(maxsplit=5)[5]
    assert not re.search(r"(?<!\\)%", command)
    shell = ("/bin/sh", "-c", command.replace("\\%", "%"))
    with Program(shell, site.folder / "scratch", {name: here[name] for name in names}) as run:
        code = run.finish()
    log = (site.folder / "nightly.log").read_text()
    assert code == 0, log
    assert "wrote 1 rows" in log
    assert list(summaries(hadoop)) == [yesterday]


NEXT_RUN = """
from airflow.serialization.encoders import coerce_to_core_timetable
from airflow.sdk import timezone
from airflow.timetables.base import TimeRestriction
from dags.summarize import submit
start = TimeRestriction(timezone.datetime(2027, 1, 5), None, True)
timetable = coerce_to_core_timetable(submit.dag.timetable)
run = timetable.next_dagrun_info(last_automated_data_interval=None, restriction=start)
print("next run", run.run_after.date(), run.logical_date.isoformat())
"""


def test_the_airflow_example_takes_the_day_that_ended(hadoop, site):
    airflow = python_environment(
        "apache-airflow==3.4.1", "apache-airflow-providers-apache-spark==6.4.0"
    )
    ended = put_days(hadoop, site, date(2027, 1, 5))
    (site.folder / "dags").mkdir()
    dag = documented("Airflow", "py").replace("/srv/clustersum", str(site.folder))
    (site.folder / "dags/summarize.py").write_text(dag)
    (site.folder / "next_run.py").write_text(NEXT_RUN)
    site.environment |= {
        "AIRFLOW_HOME": site.folder,
        "AIRFLOW__CORE__LOAD_EXAMPLES": False,
        "AIRFLOW_CONN_SPARK_DEFAULT": json.dumps({"conn_type": "spark", "host": "yarn"}),
    }
    planned = site.run(f"{airflow}/python next_run.py").succeed()
    starts, logical = re.search(r"next run (\S+) (\S+)", planned.log).groups()
    assert starts == "2027-01-05"
    site.run(f"{airflow}/airflow db migrate").succeed()
    run = site.run(f"{airflow}/airflow dags test summarize {logical}").succeed()
    assert '"outcome": "published"' in run.log
    assert list(summaries(hadoop)) == [ended]
