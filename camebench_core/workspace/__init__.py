"""Storage alone: benchmarks, runs, reviews, verdicts and replies in SQLite."""
