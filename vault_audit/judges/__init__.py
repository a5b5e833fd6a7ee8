"""Claude, the local model and reviewer programs."""
