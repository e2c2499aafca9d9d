"""A file for each of `solve`, `verify`, `test` and `run`, and what they share."""
