"""Sentences in, vectors out. Imports no Spark, and torch only where a model needs it."""
