"""Do these pages contradict each other?"""
