"""The SQL interface."""

import warnings
from typing import Any

import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StringType

from clustersum.config import load_settings
from clustersum.encoding.source import save_objects
from clustersum.settings import SUMMARY_GROUPS
from clustersum.spark.pipeline.frame import model_for
from clustersum.summarizer import Summarizer


def register_sql(spark: SparkSession, name: str = "summarize", **given: Any) -> None:
    """Adds `name(text[, title[, query]])` to the session. It is null where there is no summary."""
    model = model_for(spark, load_settings(save_objects(given), SUMMARY_GROUPS))

    def summarize(*columns: pd.Series) -> pd.Series:
        summaries = Summarizer.using(model.open()).batch(*columns)
        return pd.Series([summary.summary for summary in summaries], dtype=object)

    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # of pandas 3
        spark.udf.register(name, F.pandas_udf(summarize, StringType()))  # type: ignore[call-overload]
