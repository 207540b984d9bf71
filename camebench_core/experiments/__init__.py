"""Many runs in one table: their settings, groups of repeats, and ranking."""
