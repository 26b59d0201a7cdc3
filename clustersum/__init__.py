"""Extractive summaries for Spark. Importing this loads neither Spark nor a model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clustersum.spark.pipeline.frame import summarize
    from clustersum.spark.pipeline.sql import register_sql
    from clustersum.spark.stories.frame import find_stories
    from clustersum.summarizer import Summarizer
    from clustersum.summary import Summary

__version__ = "0.1.0"
__all__ = ["Summarizer", "Summary", "find_stories", "register_sql", "summarize"]

_HOMES = {
    "Summarizer": "summarizer",
    "Summary": "summary",
    "summarize": "spark.pipeline.frame",
    "register_sql": "spark.pipeline.sql",
    "find_stories": "spark.stories.frame",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'clustersum' has no attribute {name!r}")
    return getattr(import_module(f"clustersum.{_HOMES[name]}"), name)
