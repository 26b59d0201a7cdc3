import json
import random
from collections import Counter
from datetime import date, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.cluster.s3 import s3_server
from tests.cluster.submitting import documented

OUTPUT = "lake/summaries"
# In the order of publishing: the marker goes, old files go, new ones come, the marker comes.
KILLS = [
    ("DELETE", "_SUCCESS"),
    ("DELETE", "part-"),
    ("COPY", "part-"),
    ("COPY", "run-"),
    ("COPY", "_SUCCESS"),
]


@pytest.fixture
def store(site, tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as started:
        site.set_defaults(started.spark_defaults())
        site.configure(preset="fast")
        yield started


def day(number):
    return str(date(2027, 1, 1) + timedelta(number))


def start_night(store, site, number, texts=None):
    if texts:
        rows = pa.table({"id": list(texts), "text": list(texts.values())})
        pq.write_table(rows, f"lake/articles/day={day(number)}/a.parquet", filesystem=store.files)
    return site.run(documented("Object stores"), DAY=day(number))


def texts_of(night, ids):
    """Of one sentence, which is then the summary."""
    return {id: f"Crews opened bridge {id} on night {night}." for id in ids}


def summaries(store):
    return sorted((row["id"], row["summary"]) for row in store.rows(OUTPUT))


def kill_after(store, run, kind, name):
    struck = []

    def after(request):
        folder, _, file = request.key.rpartition("/")
        if request.kind == kind and folder.startswith(OUTPUT) and file.startswith(name):
            run.require_loopback()
            struck.append(request)
            run.kill()

    store.relay.after = after
    run.finish()
    store.relay.after = lambda request: None
    assert struck, run.tail


def test_nights_that_are_killed_while_publishing(store, site):
    first, second = texts_of(1, range(10)), texts_of(2, range(7, 15))
    start_night(store, site, 1, first).succeed()
    old, new = sorted(first.items()), sorted((first | second).items())
    assert summaries(store) == old

    # Each run takes up the publishing where the last one was killed, and is killed a step later.
    for step, (kind, name) in enumerate(KILLS):
        kill_after(store, start_night(store, site, 2, None if step else second), kind, name)
        seen = summaries(store)
        assert len(seen) == len(dict(seen))
        assert set(seen) <= set(old) or set(seen) <= set(new)
        assert ("_SUCCESS" in store.keys(OUTPUT)) == ((kind, name) == KILLS[-1])
    assert summaries(store) == new

    third = texts_of(3, [0, 14, 15])
    start_night(store, site, 3, third).succeed()
    assert summaries(store) == sorted((first | second | third).items())
    assert store.keys(f"{OUTPUT}/_runs") == [f"run-00000{n}.json" for n in (1, 2, 3)]
    assert "_SUCCESS" in store.keys(OUTPUT)
    assert store.keys("lake/.summaries.clustersum") == []


def with_column(table, name, values):
    return table.set_column(table.schema.names.index(name), table.field(name), [list(values)])


def add_history(store, days, rows=2000):
    """Earlier nights, made of the first night's file and record. Returns their size."""
    [part] = store.keys(f"{OUTPUT}/day={day(0)}")
    model = pq.ParquetFile(store.files.open_input_file(f"{OUTPUT}/day={day(0)}/{part}")).read()
    chance, size = random.Random(0), 0
    noise = [chance.randbytes(450).hex() for _ in range(rows)]
    table = with_column(model.take([0] * rows), "summary", noise)
    newest = store.keys(f"{OUTPUT}/_runs")[-1]
    record = json.loads(store.read(f"{OUTPUT}/_runs/{newest}"))
    for back in days:
        table = with_column(table, "id", range(back * rows, (back + 1) * rows))
        pq.write_table(table, sink := pa.BufferOutputStream())
        store.write(f"{OUTPUT}/day={day(-back)}/{part}", content := sink.getvalue())
        store.write(f"lake/articles/day={day(-back)}/a.parquet", b"never opened")
        size += content.size
        record["number"] += 1
        record["dataset_counts"]["ok"] += rows
        store.write(f"{OUTPUT}/_runs/run-{record['number']:06}.json", json.dumps(record).encode())
    return size


def cost_of_night(store, site, number, history):
    store.relay.requests.clear()
    start_night(
        store, site, number, texts_of(number, range(20 * number, 20 * number + 20))
    ).succeed()
    # The lock's are by the clock.
    requests = [request for request in store.relay.requests if "/locks/" not in request.key]
    kinds = Counter(request.kind for request in requests)
    sent, received = sum(r.sent for r in requests), sum(r.received for r in requests)
    print(f"\n{history}: {len(requests)} requests {dict(kinds)}, {sent=:,}, {received=:,}")
    return kinds, received


def test_the_cost_of_a_small_night_on_a_long_history(store, site):
    start_night(store, site, 0, texts_of(0, range(20))).succeed()
    month = add_history(store, range(1, 31))
    short, read_short = cost_of_night(store, site, 1, f"30 days, {month:,} bytes")
    more = add_history(store, range(31, 366))
    long, read_long = cost_of_night(store, site, 2, f"365 days, {month + more:,} bytes")

    files = 365 - 30 + 1
    assert all(long[kind] <= short[kind] + 2 for kind in ("PUT", "COPY", "DELETE", "POST"))
    assert long["LIST"] <= short["LIST"] + 10
    assert long.total() - short.total() <= 6 * files
    assert read_long - read_short < 0.1 * more


def test_a_mistyped_bucket_is_refused(store, site):
    command = documented("Object stores").replace("s3a://lake/articles", "s3a://laek/articles")
    run = site.run(command, DAY=day(0))
    assert run.finish() == 2, run.tail
    assert "laek" in run.log.splitlines()[-1]
