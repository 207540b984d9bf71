"""Finds the answer in a reply that is more than a list: statements, the candidates in them, and which are meant."""
