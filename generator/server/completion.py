"""What may be typed at a place. It goes by the text, since the entry is not yet valid."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from generator.dialect.reading.entries import OpEntry
from generator.dialect.reading.files import COMPAT, EXCLUDES, VERSIONS
from generator.dialect.reading.parts import Part
from generator.dialect.reading.schema import schema
from generator.dialect.reading.value_readers import Schema
from generator.model.types import TYPES

from .navigation import Cursor, definitions_of, mentions
from .python_functions import registered

_KEY = re.compile(r"(?:^[ -]*|[{,]\s*)(\w+)\s*:(?!:)")
# In a flow mapping, the pairs and the inner mappings that end before the cursor.
_FINISHED = re.compile(r"\w+\s*:\s*\{[^{}]*\}|(?<=[{,])\s*\w+\s*:[^{},[]*(?:\[.*?\])?,")
_NAME_OUTPUTS = {"optional", "intermediate", "inplace", "view", "outputs", "composite"}


class Choice(NamedTuple):
    text: str
    kind: Literal["key", "argument", "function", "value"]
    detail: str = ""


def choices(cursor: Cursor, lines: Sequence[str]) -> list[Choice]:
    row, role = cursor.at.line - 1, cursor.spec.roles.get(cursor.at.path)
    typed = re.sub(r"\w*$", "", cursor.at.source[: cursor.at.column - 1])
    if role is None or "#" in typed:
        return []
    if role in EXCLUDES:
        return [Choice(op.key, "function") for op in cursor.spec.ops]
    starts = [n for n, line in enumerate(lines) if line.startswith("-")]
    first = max((n for n in starts if n <= row), default=0)
    last = min((n for n in starts if n > row), default=len(lines))
    keys, key_row = _keys_above([*lines[first:row], typed])
    # Without the unfinished key, the rest of the entry can be read.
    rest = [*lines[first : first + key_row], *lines[row + 1 : last]]
    entries = Part(role, "\n".join(rest), ()).entries
    shapes = _shapes(role, keys, lines[first])
    offered = [
        Choice(key, "key", inner["description"])
        for shape in shapes
        for key, inner in shape.get("properties", {}).items()
        if not inner.get("deprecated")
    ]
    if offered:
        offered *= not typed.rstrip().endswith(":")
    elif shapes:
        ops = [entry for entry in entries if isinstance(entry, OpEntry)]
        ops = ops or [op for e in entries for op in definitions_of(e.key, cursor.spec)]
        offered += _values(cursor, keys, shapes, ops, typed)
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
    shapes = [
        *_alternatives(schema({COMPAT: "compat", VERSIONS: "version"}.get(role, "ops")))
    ]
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
    typed: str,
) -> Iterator[Choice]:
    key, is_in_call = keys[-1], "(" in typed
    words = [word for shape in shapes for word in shape.get("enum", ())]
    words += ["true", "false"] * any(s.get("type") == "boolean" for s in shapes)
    if words or key in ("args", "output") or (key == "forward" and is_in_call):
        yield from (Choice(word, "value") for word in words or TYPES)
    elif key == "func" or (key == "composite" and not is_in_call):
        yield from (Choice(name, "function") for name in _functions(cursor, keys[0]))
    elif (
        key in ("op", "backward_op", "backward", "forward", "invoke") and not is_in_call
    ):
        is_grad = key.startswith("backward")
        known = (
            op for op in cursor.spec.ops if op.is_grad == is_grad or key == "forward"
        )
        yield from (Choice(op.name, "function") for op in known)
    elif key not in ("doc", "comment", "checkpoint", "versions"):
        for op in ops:
            names_outputs = key in _NAME_OUTPUTS or key == "infer_var_type"
            for argument in (*op.args, *op.output * names_outputs):
                yield Choice(argument.name, "argument", str(argument))


def _functions(cursor: Cursor, kind: str) -> list[str]:
    """Those that the C++ or Python has, and those that other entries use."""
    used = (m for op in cursor.spec.ops for m in mentions(op) if m.kind == kind)
    names = {m.name for m in used if m != cursor.mention}
    for index in cursor.indexes:
        names.update(
            {"kernel": index.kernels, "infer_meta": index.infer_metas}.get(kind, ())
        )
    if kind != "composite":
        names.update(registered(cursor.config, cursor.buffers, kind))
    return sorted(names)
