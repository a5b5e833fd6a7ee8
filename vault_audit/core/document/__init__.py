"""A page or a source, cut once into sentences. Nothing else cuts sentences or splits a table's row."""
