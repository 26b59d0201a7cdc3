"""The input of evaluate and tune."""

from dataclasses import replace

from clustersum.config import require_given
from clustersum.errors import UsageError
from clustersum.evaluation.corpus import Example, read_examples
from clustersum.evaluation.sampling import referenced_rows
from clustersum.settings import Settings
from clustersum.spark.session import spark_session


def load_examples(settings: Settings, least: int) -> list[Example]:
    """Each input counts as a corpus of its own."""
    require_given(settings, "input")
    examples = []
    with spark_session(settings) as spark:
        for corpus, uri in enumerate(settings.input):
            examples += read_examples(
                referenced_rows(spark, replace(settings, input=(uri,))), settings, corpus
            )
    if len(examples) < least:
        raise UsageError(
            f"only {len(examples)} documents have a text and a reference; give at least {least}"
        )
    return examples
