"""A `ProgramDesc` in protobuf, as Paddle 2 saves it in `NAME.pdmodel`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any

from .values import NoModel, SavedOp, Unreadable

# The fields that we read: name, number, label, and a scalar type or another message.
_MESSAGES = {
    "Program": [("blocks", 1, "repeated", "Block")],
    "Block": [
        ("index", 1, "required", "int32"),
        ("variables", 3, "repeated", "Variable"),
        ("ops", 4, "repeated", "Op"),
    ],
    "Variable": [("name", 1, "required", "bytes"), ("type", 2, "required", "Type")],
    "Type": [("dense", 3, "optional", "Dense")],
    "Dense": [("tensor", 1, "required", "Tensor")],
    "Tensor": [("dtype", 1, "required", "int32")],
    "Op": [
        ("inputs", 1, "repeated", "Slot"),
        ("outputs", 2, "repeated", "Slot"),
        ("type", 3, "required", "bytes"),
        ("attrs", 4, "repeated", "Attr"),
    ],
    "Slot": [("name", 1, "required", "bytes"), ("variables", 2, "repeated", "bytes")],
    "Attr": [
        ("name", 1, "required", "bytes"),
        ("type", 2, "required", "int32"),
        ("block", 12, "optional", "int32"),
    ],
}
_ATTR_TYPES = {
    0: "INT",
    1: "FLOAT",
    2: "STRING",
    3: "INTS",
    4: "FLOATS",
    5: "STRINGS",
    6: "BOOLEAN",
    7: "BOOLEANS",
    8: "BLOCK",
    9: "LONG",
    10: "BLOCKS",
    11: "LONGS",
    12: "FLOAT64S",
    13: "VAR",
    14: "VARS",
    15: "FLOAT64",
    16: "SCALAR",
    17: "SCALARS",
}
_DTYPES = {
    **dict(
        enumerate(("bool", "int16", "int32", "int64", "float16", "float32", "float64"))
    ),
    **dict(enumerate(("uint8", "int8", "bfloat16", "complex64", "complex128"), 20)),
}
_BLOCKS_FIRST = b"\n"  # the tag of field 1, which a program starts with


def ops(data: bytes) -> tuple[SavedOp, ...]:
    if not data.startswith(_BLOCKS_FIRST):
        raise NoModel("is not a model: neither a `ProgramDesc` in protobuf, nor JSON")
    try:
        from google.protobuf.message import DecodeError
    except ImportError:
        raise Unreadable(
            "needs the protobuf library: install opgen with its extra `models`, or run"
            " `pip install protobuf`"
        ) from None
    try:
        program = program_class().FromString(data)
    except DecodeError:
        program = None
    if program is None or not program.IsInitialized():
        raise Unreadable("is cut short or damaged, or is not a `ProgramDesc`")
    every = [op for block in program.blocks for op in block.ops]
    # A file that ends between two blocks still parses.
    last = max((attr.block for op in every for attr in op.attrs), default=0)
    if last >= len(program.blocks):
        raise Unreadable(f"is cut short: an op runs block {last}, which it lacks")
    dtypes = {
        variable.name: _DTYPES.get(variable.type.dense.tensor.dtype, "")
        for block in program.blocks
        for variable in block.variables
        if variable.type.HasField("dense")
    }
    return tuple(_op(op, dtypes) for op in every)


def program_class() -> Any:
    return _classes()["Program"]


@cache  # protobuf before 4.25 crashes if the class of a nested message is collected
def _classes() -> dict[str, Any]:
    from google.protobuf import descriptor_pb2, message_factory

    file = descriptor_pb2.FileDescriptorProto(name="program.proto")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for name, number, label, type in fields:
            field = message.field.add(name=name, number=number)
            field.label = field.Label.Value(f"LABEL_{label.upper()}")
            if type in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{type}"
            else:
                field.type = field.Type.Value(f"TYPE_{type.upper()}")
    return message_factory.GetMessages([file])


def _op(op: Any, dtypes: Mapping[bytes, str]) -> SavedOp:
    def dtypes_of(slots: Any) -> dict[str | int, str]:
        return {
            _text(s.name): dtypes.get(s.variables[0], "") for s in slots if s.variables
        }

    outputs = dtypes_of(op.outputs)
    return SavedOp(
        _text(op.type),
        {_text(slot.name): len(slot.variables) for slot in op.inputs},
        {_text(slot.name): len(slot.variables) for slot in op.outputs},
        {_text(attr.name): _ATTR_TYPES.get(attr.type, "") for attr in op.attrs},
        dtypes_of(op.inputs),
        outputs.get("Out") or next(iter(outputs.values()), ""),
    )


def _text(name: bytes) -> str:
    return name.decode(errors="replace")
