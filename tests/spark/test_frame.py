import datetime
from dataclasses import asdict
from decimal import Decimal

import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import HashingTF, Tokenizer

from clustersum import register_sql, summarize
from clustersum.errors import UsageError
from clustersum.spark.ml import SummaryTransformer
from tests.corpora import TEXTS


@pytest.fixture
def frame(spark):
    return spark.createDataFrame([*TEXTS.items(), ("null", None)], "id string, text string")


def test_it_agrees_with_the_library_under_any_partitioning(frame, summarizer):
    settings = {"sentences": 3, "keywords": True, "vectors": "summary,document"}
    for layout, tasks in ((frame.coalesce(1), 1), (frame.orderBy("text").repartition(3), 3)):
        rows = summarize(layout, tasks=tasks, **settings).collect()
        assert len(rows) == len(TEXTS) + 1
        for row in rows:
            expected = summarizer(**settings)(row.text)
            assert (row.status, row.summary, row.keywords) == (
                expected.status,
                expected.summary,
                expected.keywords,
            )
            assert [s.asDict() | {"source": 0} for s in row.sentences] == list(
                map(asdict, expected.sentences)
            )
            if row.text:
                assert row.document_vector == expected.document_vector.tolist()


def test_it_is_lazy_keeps_columns_and_leaves_the_session_alone(spark):
    def settings():
        return spark._jsparkSession.conf().getAll().toString()

    values = (
        2**63 - 1,
        TEXTS["tea"],
        Decimal("1.50"),
        datetime.datetime(2026, 1, 2, 3),
        {"k": [1]},
        (b"\xff",),
        1,
    )
    schema = "id long, text string, `a.b c` decimal(4,2), at timestamp, "
    schema += "m map<string,array<int>>, s struct<x: binary>, route int"
    frame = spark.createDataFrame([values, values, (None, "", *[None] * 5)], schema)
    before, tracker = settings(), spark.sparkContext.statusTracker()
    jobs = tracker.getJobIdsForGroup()
    result = summarize(frame, preset="fast")
    assert (tracker.getJobIdsForGroup(), settings()) == (jobs, before)
    assert result.dtypes[:7] == frame.dtypes
    assert sorted((row[:7] for row in result.collect()), key=str) == sorted(
        map(tuple, frame.collect()), key=str
    )


def test_the_plan_embeds_once(frame):
    plan = summarize(frame).where("status = 'ok'")._jdf.queryExecution().executedPlan().toString()
    assert (plan.count("InArrow "), plan.count("ArrowEvalPython")) == (2, 1)


def test_a_clash_of_names_is_refused(frame):
    with pytest.raises(UsageError, match="'Summary' would stand twice"):
        summarize(frame.withColumnRenamed("id", "Summary"))


def test_group_by(spark):
    texts = {1: TEXTS["harbour"], 2: TEXTS["library"], 3: TEXTS["tea"], 4: TEXTS["metro"]}
    rows = [(1, "a"), (2, "a"), (3, None), (4, None)]
    frame = spark.createDataFrame(
        [(*row, texts[row[0]]) for row in rows], "id int, event string, text string"
    )
    found = summarize(frame, group_by="event", sentences=2, preset="fast").collect()
    assert sorted([s.source for s in row.sentences] for row in found) == [
        ["1", "2"],
        ["3", "3"],
        ["4", "4"],
    ]
    assert all(
        texts[int(s.source)][s.start : s.end] == s.text for row in found for s in row.sentences
    )


def test_the_transformer_saves_and_loads_in_a_pipeline(frame, summarizer, tmp_path):
    stages = [
        Tokenizer(inputCol="text", outputCol="words"),
        HashingTF(inputCol="words", outputCol="features", numFeatures=8),
        SummaryTransformer(preset="fast", sentences=2, layers=[-1]),
    ]
    frame = frame.dropna()
    Pipeline(stages=stages).fit(frame).save(str(tmp_path / "model"))
    row = PipelineModel.load(str(tmp_path / "model")).transform(frame).where("id = 'tea'").first()
    assert (row.summary, row.features.size) == (
        summarizer(preset="fast", sentences=2)(row.text).summary,
        8,
    )
    with pytest.raises(UsageError, match="ratio"):
        SummaryTransformer(ratio=10)


def test_a_prefix_makes_room_for_the_callers_columns(frame):
    frame = frame.withColumnRenamed("id", "status").withColumn("text_hash", frame.text)
    row = summarize(frame, column_prefix="cs_", preset="fast").where("status = 'tea'").first()
    assert (row.cs_status, row.text_hash) == ("ok", TEXTS["tea"]) and row.cs_summary in row.text


def test_the_sql_function(spark, frame, summarizer):
    register_sql(spark, sentences=2)
    found = spark.sql(
        "SELECT text, summarize(text), summarize(text, NULL, 'coffee') FROM {frame}", frame=frame
    )
    expected = summarizer(sentences=2)
    for text, plain, steered in found.collect():
        assert (plain, steered) == (expected(text).summary, expected(text, query="coffee").summary)
