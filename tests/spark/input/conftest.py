import pytest

from clustersum.config import load_settings
from clustersum.spark.input.reading import Input


@pytest.fixture
def read(spark):
    def rows(path, *columns, **settings):
        frame = Input(spark, load_settings({"input": path, **settings})).read()
        return sorted(map(tuple, frame.select(*columns or ("id", "text")).collect()))

    return rows
