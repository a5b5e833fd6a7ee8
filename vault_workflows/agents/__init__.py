"""Find the faults that a coding agent has added to a vault in its current turn."""
