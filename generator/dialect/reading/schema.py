"""A JSON Schema for editors, from the key tables that the reader uses."""

from __future__ import annotations

from typing import Any

from .entries import BACKWARD_OP, COMPAT, OP, PYTHON_API, VERSION
from .records import RecordOf
from .value_readers import Schema

ENTRIES: dict[str, tuple[RecordOf[Any], ...]] = {
    "ops": (OP, BACKWARD_OP),
    "compat": (COMPAT,),
    "version": (VERSION,),
    "python-api": (PYTHON_API,),
}


def schema(file: str | None = None) -> Schema:
    """The schema for one kind of file, or for any file of a spec."""
    kinds = [file] if file else list(ENTRIES)
    entries = [record.schema() for kind in kinds for record in ENTRIES[kind]]
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": f"opgen: {' or '.join(kinds)} entries",
        "type": ["array", "null"],
        "items": {"anyOf": entries},
    }
