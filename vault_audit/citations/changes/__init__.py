"""The rules by which `checks/differences.py` tells that a word in place of another changes the sense."""
