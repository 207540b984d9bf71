"""About runs: summaries, facets, comparisons and reviews."""
