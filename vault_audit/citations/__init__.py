"""Is each claim cited, and does the source say it?"""
