"""Clustering, picking, length and keywords. Arrays in, indices out."""
