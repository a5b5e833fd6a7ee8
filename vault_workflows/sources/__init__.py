"""List the works that a vault cites, and get those that are not at hand."""
