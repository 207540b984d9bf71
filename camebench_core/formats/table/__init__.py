"""Runs that are a table of rows, under whatever names and in whatever document."""
