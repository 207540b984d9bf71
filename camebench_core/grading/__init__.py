"""From a prediction and its gold to a grade."""
