"""About a benchmark: its timeline, partitions, flows, search and evidence."""
