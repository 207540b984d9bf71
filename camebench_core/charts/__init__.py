"""Plotly figures as plain dictionaries, for pages, studies and notebooks alike."""
