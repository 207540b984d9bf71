"""Runs as one HTML file that opens offline. A report is a study of one run."""
