"""spark-submit benchmarks/peers/job.py stock|tuned INPUT OUTPUT

Embeds in a pandas UDF and runs scikit-learn's KMeans in applyInPandas. Workers read the model
from the local disk, which spares the peers the cost of shipping it.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from benchmarks.peers import encoders


def main(kind: str, source: str, output: str) -> None:
    spark = (
        SparkSession.builder.config("spark.log.level", "OFF")
        .config("spark.ui.enabled", "false")
        .getOrCreate()
    )
    cores = spark.sparkContext.defaultParallelism

    @F.pandas_udf("array<string>")
    def split(texts: pd.Series) -> pd.Series:
        return texts.map(encoders.split)

    @F.pandas_udf("array<float>")
    def embed(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        encode = getattr(encoders, kind)()
        for sentences in batches:
            yield pd.Series(list(encode(sentences.fillna("").tolist())))

    def pick(rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.sort_values("pos")
        chosen = encoders.nearest_to_centres(np.stack(rows["vector"]), 3)
        summary = " ".join(rows["col"].fillna("").iloc[chosen])
        return pd.DataFrame({"id": [rows["id"].iloc[0]], "summary": [summary]})

    documents = (
        spark.read.parquet(source).select(F.col("id").cast("string"), "text").repartition(cores)
    )
    sentences = documents.select("id", F.posexplode_outer(split("text")))
    embedded = sentences.withColumn("vector", embed("col")).repartition(cores, "id")
    embedded.groupBy("id").applyInPandas(pick, "id string, summary string").write.parquet(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
