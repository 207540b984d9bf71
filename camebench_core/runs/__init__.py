"""One reader per run format, and the join of a run with a benchmark."""
