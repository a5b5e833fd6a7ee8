"""The checks of the citation audit. Each changes nothing, knows no other, and returns observations."""
