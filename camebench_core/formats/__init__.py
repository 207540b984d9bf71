"""A module for each benchmark or run format: how to recognise it, read it and resolve its ids."""
