"""The SQLite file and its formats, and the runs and benchmarks in it. Other packages have a `store.py` for theirs."""
