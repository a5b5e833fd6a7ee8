"""Is each claim true, read cold?"""
