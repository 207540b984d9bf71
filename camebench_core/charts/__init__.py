"""Charts of analysis results: Plotly figures as plain dictionaries, and lanes as plain shapes."""
