"""Trains the local judge's adapter. See docs/local-judge.md."""
