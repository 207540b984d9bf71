"""Rows that a program holds, as the file that it would have written."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from camebench_core.files.sources import SourceFile


def rows_as_file(rows: Iterable[Any], name: str) -> SourceFile:
    """Takes a DataFrame, or mappings. What pandas counts as missing becomes null."""
    from pandas import DataFrame, isna

    def plain(value: Any) -> Any:
        return value.tolist() if hasattr(value, "tolist") else None if isna(value) else str(value)

    if isinstance(rows, DataFrame):
        frame = rows.reset_index([each for each in rows.index.names if each and each not in rows.columns])
        if not frame.columns.is_unique:
            raise ValueError(f"two columns are named {frame.columns[frame.columns.duplicated()][0]!r}")
        rows = frame.convert_dtypes().to_dict("records")  # one gap makes floats of a column of ids
    listed = [rows] if isinstance(rows, Mapping) else list(rows)
    if not all(isinstance(row, Mapping) for row in listed):
        raise TypeError("each row must be a mapping. Give several paths as separate arguments")
    return SourceFile.of(f"{name}.jsonl", msgspec.json.Encoder(enc_hook=plain).encode_lines(list(map(dict, listed))))
