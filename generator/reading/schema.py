"""A JSON Schema for editors, from the key tables that the reader uses."""

from __future__ import annotations

from . import keys
from .shapes import Schema

ENTRIES = {
    "ops": (keys.OP, keys.BACKWARD_OP),
    "compat": (keys.COMPAT,),
    "version": (keys.VERSION,),
}


def schema(file: str | None = None) -> Schema:
    """That of one kind of file, or one that any file of a spec meets."""
    kinds = [file] if file else list(ENTRIES)
    entries = [record.schema() for kind in kinds for record in ENTRIES[kind]]
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": f"opgen: {' or '.join(kinds)} entries",
        "type": ["array", "null"],
        "items": {"anyOf": entries},
    }
