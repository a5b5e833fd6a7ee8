"""A panel of reviewers, run until the score settles."""
