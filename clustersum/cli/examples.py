"""The input of evaluate and tune."""

from dataclasses import replace

from clustersum.config import require_given
from clustersum.errors import UsageError
from clustersum.evaluation.corpus import Example, read_examples
from clustersum.evaluation.sampling import sampled_rows
from clustersum.settings import Settings
from clustersum.spark.session import spark_session


def load_examples(settings: Settings, least: int, needs_references: bool) -> list[Example]:
    """Each input counts as a corpus of its own."""
    require_given(settings, "input")
    examples = []
    with spark_session(settings) as spark:
        for corpus, uri in enumerate(settings.input or [""]):  # a table is one corpus
            examples += read_examples(
                sampled_rows(spark, replace(settings, input=(uri,)), needs_references),
                settings,
                corpus,
            )
    examples = [example for example in examples if example.reference] or examples
    if len(examples) < least:
        wanted = "a text and a reference" if needs_references else "what is to be scored"
        raise UsageError(f"only {len(examples)} documents have {wanted}; give at least {least}")
    return examples
