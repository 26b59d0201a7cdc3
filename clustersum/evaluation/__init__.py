"""ROUGE, baselines and the fitting of profiles."""
