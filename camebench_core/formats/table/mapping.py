"""What the user says about a run's files: which field has a role, in all files or in one, and which system to read."""

from camebench_core.formats.table.roles import ROLES
from camebench_core.formats.table.roles import FieldMapping as FieldMapping

ONLY = "only"
"""The key whose value names one of the systems in a file."""


def mapping_key(file: str, role: str) -> str:
    return f"{file}:{role}"


def unknown_roles(mapping: FieldMapping) -> list[str]:
    return [key for key in mapping if key.rpartition(":")[2] not in (*ROLES, ONLY)]


def is_about(key: str, file: str) -> bool:
    """A file is named by the end of its path."""
    named = key.rpartition(":")[0]
    return not named or f"/{file}".endswith(f"/{named}")


def for_file(mapping: FieldMapping, file: str) -> dict[str, str]:
    """By role. What is said of this file counts before what is said of all."""
    keys = sorted((key for key in mapping if is_about(key, file)), key=lambda key: len(key.rpartition(":")[0]))
    return {key.rpartition(":")[2]: mapping[key] for key in keys}
