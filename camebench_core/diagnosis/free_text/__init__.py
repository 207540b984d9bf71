"""The stage and the causes of a failed free-text answer."""
