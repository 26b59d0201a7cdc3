"""Salience, clustering and the length budget: arrays in, indices out."""
