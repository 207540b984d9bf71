"""Why an answer failed: the stage at which it went wrong, and the cause of each wrong or missing item.

`diagnose.py` picks the rules. `items/` and `free_text/` each decide in `stages.py` and `causes.py`, from the notes that
`notes/` ties to turns.
"""
