"""Bounds on input, far above real use, so that a wrong or hostile file is refused quickly."""

FILE_BYTES = 4 * 2**30
UNPACKED_BYTES = 2 * 2**30
FILE_COUNT = 20_000
NESTING = 100
ANSWER_CHARACTERS = 100_000
BROKEN_RECORDS = 100
