"""The public Python API. Everything else in the package may change between releases."""
