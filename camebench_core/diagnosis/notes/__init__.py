"""A run's memory: its notes, and the turns that each came from."""
