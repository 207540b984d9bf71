"""Results as JSON, CSV, Markdown, LaTeX and HTML."""
