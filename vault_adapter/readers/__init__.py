"""A reader for each kind of source. Each keeps the numbering by which that kind is cited."""
