"""What may be typed at a place. It goes by the text, since the entry is not yet valid."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import Literal, NamedTuple

from generator.dialect.reading.entries import OpEntry
from generator.dialect.reading.files import COMPAT, EXCLUDES, PYTHON_API, VERSIONS
from generator.dialect.reading.parts import Part
from generator.dialect.reading.schema import schema
from generator.dialect.reading.value_readers import Schema
from generator.model.types import TYPES

from .navigation import Cursor, mentions, ops_of
from .python_functions import registered

_KEY = re.compile(r"(?:^[ -]*|[{,]\s*)(\w+)\s*:(?!:)")
# In a flow mapping, the pairs and the inner mappings that end before the cursor.
_FINISHED = re.compile(r"\w+\s*:\s*\{[^{}]*\}|(?<=[{,])\s*\w+\s*:[^{},[]*(?:\[.*?\])?,")
_SCHEMAS = {COMPAT: "compat", VERSIONS: "version", PYTHON_API: "python-api"}
# The keys that may name an output, those that name an op, and those that name nothing.
_OF_OUTPUTS = ("optional", "intermediate", "inplace", "view", "outputs", "composite")
_OF_OPS = ("op", "backward_op", "backward", "forward", "invoke")
_FREE = ("doc", "comment", "checkpoint", "versions", "name")


class Choice(NamedTuple):
    text: str
    kind: Literal["key", "argument", "function", "value"]
    detail: str = ""


def choices(cursor: Cursor) -> list[Choice]:
    lines, row, role = (
        cursor.lines,
        cursor.at.line - 1,
        cursor.spec.roles.get(cursor.at.path),
    )
    typed = re.sub(r"\w*$", "", cursor.at.source[: cursor.at.column - 1])
    if role is None or "#" in typed:
        return []
    if role in EXCLUDES:
        return [Choice(op.key, "function") for op in cursor.spec.ops]
    starts = [n for n, line in enumerate(lines) if line.startswith("-")]
    first = max((n for n in starts if n <= row), default=0)
    last = min((n for n in starts if n > row), default=len(lines))
    keys, key_row = _keys_above([*lines[first:row], typed])
    key_row += first
    shapes = _shapes(role, keys, lines[first])
    offered = [
        Choice(key, "key", inner["description"])
        for shape in shapes
        for key, inner in shape.get("properties", {}).items()
        if not inner.get("deprecated")
    ]
    if offered and typed.rstrip().endswith(":"):
        return []  # the keys of a block start on the next line
    if shapes and not offered:
        # Without the unfinished key, the rest of the entry can be read.
        depth = _indent(lines[key_row])
        after = dropwhile(lambda line: _indent(line) > depth, lines[row + 1 : last])
        entries = Part(role, "\n".join([*lines[first:key_row], *after]), ()).entries
        ops = [op for entry in entries for op in ops_of(entry, cursor.spec)]
        is_in_call = "(" in "".join([*lines[key_row:row], typed])
        offered += _values(cursor, keys, shapes, ops, is_in_call)
    return list({choice.text: choice for choice in offered}.values())


def _keys_above(lines: Sequence[str]) -> tuple[list[str], int]:
    """The keys that enclose the end of these lines, and the line of the innermost."""
    typed, count = lines[-1], 1
    while count:
        typed, count = _FINISHED.subn("", typed)
    found = [(key, len(lines) - 1) for key in _KEY.findall(typed)]
    indent = _indent(typed)
    for row, line in reversed([*enumerate(lines[:-1])]):
        if (key := _KEY.match(line)) and _indent(line) < indent:
            found.insert(0, (key[1], row))
            indent = _indent(line)
    return [key for key, _ in found], found[-1][1] if found else len(lines) - 1


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" -"))


def _shapes(role: str, keys: Sequence[str], first_line: str) -> list[Schema]:
    """The JSON Schemas that the value under these keys may have."""
    shapes = [*_alternatives(schema(_SCHEMAS.get(role, "ops")))]
    name = _KEY.match(first_line)
    shapes = [s for s in shapes if name and name[1] in s.get("required", ())] or shapes
    for key in keys:
        inner = (
            s.get("properties", {}).get(key, s.get("additionalProperties"))
            for s in shapes
        )
        shapes = [shape for value in inner if value for shape in _alternatives(value)]
    return shapes


def _alternatives(shape: Schema) -> Iterator[Schema]:
    yield shape
    for inner in filter(None, (*shape.get("anyOf", ()), shape.get("items"))):
        yield from _alternatives(inner)


def _values(
    cursor: Cursor,
    keys: Sequence[str],
    shapes: Sequence[Schema],
    ops: Sequence[OpEntry],
    is_in_call: bool,
) -> Iterator[Choice]:
    key = keys[-1]
    words = [word for shape in shapes for word in shape.get("enum", ())]
    words += ["true", "false"] * any(s.get("type") == "boolean" for s in shapes)
    if words or key in ("args", "output") or (key == "forward" and is_in_call):
        yield from (Choice(word, "value") for word in words or TYPES)
    elif key == "func" or (key == "composite" and not is_in_call):
        yield from (Choice(name, "function") for name in _functions(cursor, keys[0]))
    elif key in _OF_OPS and not is_in_call:
        for op in cursor.spec.ops:
            if key == "forward" or op.is_grad == key.startswith("backward"):
                yield Choice(op.name, "function")
    elif key not in _FREE:
        has_outputs = key in _OF_OUTPUTS or key == "infer_var_type"
        for op in ops:
            for argument in (*op.args, *op.output * has_outputs):
                yield Choice(argument.name, "argument", str(argument))


def _functions(cursor: Cursor, kind: str) -> list[str]:
    """Those that the C++ or Python has, and those that other entries use."""
    used = (m for op in cursor.spec.ops for m in mentions(op) if m.kind == kind)
    names = {m.name for m in used if m != cursor.mention}
    if kind in ("kernel", "infer_meta"):
        names.update(registered(cursor.config, cursor.buffers, kind))
        for index in cursor.indexes:
            names.update(index.kernels if kind == "kernel" else index.infer_metas)
    return sorted(names)
