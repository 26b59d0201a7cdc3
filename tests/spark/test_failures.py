import gzip

import pytest
from py4j.protocol import Py4JJavaError

from clustersum.errors import ClustersumError
from clustersum.spark.failures import explained
from clustersum.spark.hadoop_path import HadoopPath
from tests.corpora import article, write_articles, write_rows


def java_error(spark, message, around=None):
    error = spark._jvm.java.io.IOException(message)
    return Py4JJavaError(
        "", spark._jvm.java.lang.RuntimeException(around, error) if around else error
    )


def test_a_busy_store_is_not_a_bad_file(spark):
    reading = "Encountered error while reading file s3a://lake/a.parquet. "
    with pytest.raises(ClustersumError, match="503") as caught, explained():
        raise java_error(spark, "Slow Down (Status Code: 503)", reading)
    assert caught.value.exit_code == 1


@pytest.mark.parametrize("operation", ["make_folder", "read"])
def test_a_store_in_safe_mode_exits_1(job, spark, tmp_path, out, monkeypatch, operation):
    def refuse(*_):
        raise java_error(spark, "Name node is in safe mode.")

    monkeypatch.setattr(HadoopPath, operation, refuse)
    result = job(write_rows(tmp_path / "in.parquet", 1), out, succeeds=False)
    assert result.refused("safe mode", code=1)


def test_bytes_that_are_bad_in_the_middle_are_the_files_fault(job, tmp_path, out):
    source = write_articles(tmp_path / "in.parquet", 200)
    content = source.read_bytes()
    source.write_bytes(content[:4] + b"\xff" * 3000 + content[3004:])
    assert job(source, out, succeeds=False).refused("in.parquet", "sound copy")
    (cut := tmp_path / "in.txt.gz").write_bytes(gzip.compress(article(0, 99).encode())[:-99])
    assert job(cut, out, succeeds=False).refused("in.txt.gz", "sound copy")
