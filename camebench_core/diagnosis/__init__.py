"""Why an answer failed: the stage at which it went wrong, and the cause of each wrong or missing item."""
