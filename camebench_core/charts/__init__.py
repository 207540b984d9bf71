"""Plotly figures, as plain dictionaries, from analysis results."""
