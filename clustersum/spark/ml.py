"""A pyspark.ml Transformer whose params are the settings."""

from functools import partial
from typing import Any

from pyspark.ml import Transformer
from pyspark.ml.param import Param, Params
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame

from clustersum.config import CHOOSERS, load_settings
from clustersum.settings import FRAME_GROUPS, OPTIONS, names_in
from clustersum.spark.pipeline.frame import summarize


class SummaryTransformer(
    Transformer, DefaultParamsReadable["SummaryTransformer"], DefaultParamsWritable
):
    """`summarize` as a Pipeline stage. An unset param takes the preset's value."""

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.setParams(**settings)

    def setParams(self, **settings: Any) -> "SummaryTransformer":
        load_settings(self._given() | settings, FRAME_GROUPS)
        return self._set(**settings)

    def _given(self) -> dict[str, Any]:
        return {param.name: value for param, value in self.extractParamMap().items()}

    def _transform(self, dataset: DataFrame) -> DataFrame:
        return summarize(dataset, **self._given())


def _declare_params() -> None:
    for name in names_in(FRAME_GROUPS):
        option = OPTIONS[name]
        converter = partial(option.parse, name)  # also makes a path plain text, which can be saved
        setattr(SummaryTransformer, name, Param(Params._dummy(), name, option.help, converter))
    for name, help in CHOOSERS.items():
        setattr(SummaryTransformer, name, Param(Params._dummy(), name, help, str))


_declare_params()
