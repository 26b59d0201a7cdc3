import pytest

from clustersum.config import load_settings
from clustersum.spark.caching import caching
from clustersum.spark.input.listing import Listing
from clustersum.spark.input.reading import read_input


@pytest.fixture
def read(spark):
    def rows(path, *columns, types=False, **given):
        settings = load_settings({"input": path, **given})
        with caching() as cache:
            frame = read_input(spark, settings, Listing.of(spark, settings), cache)
            chosen = frame.select(*columns or ("id", "text"))
            return chosen.dtypes if types else sorted(map(tuple, chosen.collect()))

    return rows
