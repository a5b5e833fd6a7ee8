"""Audit the citations of an Obsidian vault."""
