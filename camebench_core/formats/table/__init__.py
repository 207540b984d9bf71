"""Runs that are a table of rows, under any names and nesting, read in three steps.

1. `rows.py` finds the rows.
2. `systems.py`, `questions.py`, `answers.py`, `score_fields.py` and `retrieval.py` list the ways to read them.
3. `reading.py` and `scores.py` take the one that the evidence leaves, or say what to ask.

`row_reader.py` then reads each row.
"""
