"""From bytes to records: the one place that knows encodings, archives and JSON layouts."""
