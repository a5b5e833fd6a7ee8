"""Link checks and scholarly look-ups: what the web can tell code, with no model."""
