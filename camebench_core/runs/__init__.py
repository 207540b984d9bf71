"""A run, its notes, and its way in: read, place, join."""
