"""Sentences with offsets, and their words. Imports neither torch nor Spark."""
