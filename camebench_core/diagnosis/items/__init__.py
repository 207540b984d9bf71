"""The stage and the causes of a failed answer that lists names or numbers."""
