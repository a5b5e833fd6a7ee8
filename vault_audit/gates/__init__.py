"""Is the page fit to be marked verified, and how far is it trusted?"""
