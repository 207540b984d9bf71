"""A run, its notes, and how it is loaded: read, match, join."""
