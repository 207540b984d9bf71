"""Names, numbers and phrases in free text."""
