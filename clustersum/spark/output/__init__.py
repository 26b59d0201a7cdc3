"""The stored dataset, its lock, its run records and publishing."""
