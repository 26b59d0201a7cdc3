"""One night: what is new, checkpoints and progress."""
