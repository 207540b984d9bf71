"""Data in, data out: what the pages, the commands and the report show."""
