"""Follow cited lines of code as the code changes."""
