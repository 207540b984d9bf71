"""What the user keeps: benchmarks, runs, reviews and judge verdicts."""
