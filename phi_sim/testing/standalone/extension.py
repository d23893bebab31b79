"""Describing the ops of a loaded extension package."""

# ruff: noqa: B905
from __future__ import annotations

import importlib
import inspect
from typing import Any

# The YAML type of each constant in the package's module `attributes`.
_LISTED = {
    "BOOL": "bool",
    "INT": "int",
    "INT64": "int64_t",
    "FLOAT": "float",
    "DOUBLE": "double",
    "STR": "str",
    "SCALAR": "Scalar",
}
_TYPES = {
    **_LISTED,
    **{f"{name}S": f"{type}[]" for name, type in _LISTED.items()},
    "INT_ARRAY": "IntArray",
    "DATA_TYPE": "DataType",
    "PLACE": "Place",
    "DATA_LAYOUT": "DataLayout",
}


def describe(package: str) -> dict[str, dict[str, Any]]:
    """What the checks need to know of each forward op, by name."""
    module = importlib.import_module(f"{package}._ops")
    required = importlib.import_module(f"{package}._support.custom_op").REQUIRED
    constants = importlib.import_module(f"{package}._support.attributes")
    attr_types = {getattr(constants, name): type for name, type in _TYPES.items()}
    return {
        op.name: _described(op, required, attr_types)
        for op in module.OPS
        if op.function
    }


def _described(op: Any, required: object, attr_types: dict[Any, str]) -> dict[str, Any]:
    types = {name: "Tensor" + "[]" * slot.is_list for name, slot in op.inputs.items()}
    types.update({name: attr_types[attr] for name, attr in op.attrs.items()})
    parameters = []
    for name, declared in zip(
        types, inspect.signature(op.function).parameters.values()
    ):
        has_default = declared.default not in (declared.empty, required)
        default = [declared.default] if has_default else []
        if name in op.inputs and op.inputs[name].is_optional:
            default = [None]
        parameters.append((name, types[name], *default))
    chain = [op]  # one that closes is followed once, or to order 3
    while chain[-1].grad_op and (len(set(chain)) == len(chain) or len(chain) <= 3):
        chain.append(chain[-1].grad_op)
    return {
        "parameters": parameters,
        "outputs": {name: slot.is_intermediate for name, slot in op.outputs.items()},
        "chain": [(o.name, o.kernel_name(), o.has_own_kernel()) for o in chain],
        "grad_inputs": [k for k, slot in op.inputs.items() if not slot.is_constant],
        "grad_outputs": list(op.grad_outputs),
        "function": op.function.__name__,
        "in_place_function": op.in_place_function and op.in_place_function.__name__,
        "writes": dict(op.writes),
        "views": list(op.views),
        "kernel": op.kernel,
        "kernel_params": list(op.kernel_params),
        "dtype_from": list(op.dtype_from),
    }
