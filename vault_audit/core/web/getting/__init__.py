"""Get the text of a cited work: one file for each way, and `routes.py` to choose among them."""
