"""The parts of pages, one to a file."""
