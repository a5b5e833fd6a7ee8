"""The watcher, its state, and the pipeline that it shares with one-off commands. Internal."""
