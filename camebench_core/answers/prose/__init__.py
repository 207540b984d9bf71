"""Reads a reply that is more than a list: finds its candidates, gives each a role, and chooses or says "unclear"."""
