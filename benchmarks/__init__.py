"""Measurements of speed and quality. docs/speed.md and docs/quality.md give the results."""
