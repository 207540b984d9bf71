"""Converts what older releases stored under a hash alone. That takes the run, so it happens when the run is opened."""
