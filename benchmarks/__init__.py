"""Measures speed and memory against floors timed in the same run: `make bench`."""
