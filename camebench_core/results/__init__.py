"""One run or a pair: summaries, facets, statistics and gates."""
