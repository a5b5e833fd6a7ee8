"""HTML, and the EPUB books that are made of it."""
