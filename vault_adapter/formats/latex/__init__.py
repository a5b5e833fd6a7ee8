"""LaTeX: a small TeX that expands a paper's macros and writes what would be typeset."""
