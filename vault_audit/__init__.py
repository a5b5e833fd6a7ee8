"""Pages in, findings out. It never writes to a vault. Internal."""
