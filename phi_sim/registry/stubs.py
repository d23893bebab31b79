"""What an author is shown for a missing function: the nearest name, and a stub."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterable, Sequence

from phi_sim.schema.op import OpSchema
from phi_sim.schema.proto import AttrKind, AttrProto, AttrType, Constant, VarProto
from phi_sim.values.errors import nearest

from .functions import infer_metas, kernels
from .scopes import Scope
from .tables import Table

_LINE_LENGTH = 88
_OF_KIND = {
    AttrKind.INT_ARRAY: "tuple[int, ...]",
    AttrKind.DATA_TYPE: "DType",
    AttrKind.PLACE: "str | None",
    AttrKind.DATA_LAYOUT: "str | None",
}
_OF_TYPE = {
    "INT": "int",
    "LONG": "int",
    "FLOAT": "float",
    "FLOAT64": "float",
    "STRING": "str",
    "BOOLEAN": "bool",
    "SCALAR": "float",
}


def kernel_help(op: OpSchema, ops: Iterable[OpSchema], scope: Scope) -> str:
    """What follows the sentence that says that `op`, one of `ops`, lacks its kernel."""
    assert op.kernel is not None
    used = {name for each in ops if each.kernel for name in each.kernel.funcs}
    return _nearest(kernels, op.kernel.funcs[0], scope, used) + _kernel_stub(op)


def infer_meta_help(op: OpSchema, ops: Iterable[OpSchema], scope: Scope) -> str:
    """As `kernel_help`, for the infer-meta function."""
    assert op.infer_meta is not None
    used = {each.infer_meta.func for each in ops if each.infer_meta}
    return _nearest(infer_metas, op.infer_meta.func, scope, used) + _infer_meta_stub(op)


def _nearest(table: Table, name: str, scope: Scope, used: set[str]) -> str:
    """The author's names that no op uses come first, as one may be a misspelling."""
    ranks = {each: table.ranks(each, scope) for each in table.entries if each != name}
    known = [each for each, found in ranks.items() if any(found)]
    unused = [each for each in known if any(ranks[each][:2]) and each not in used]
    near = nearest(name, unused) or nearest(name, known)
    said = f" The nearest registered name is {near!r}." if near else ""
    return f".{said} A stub:\n\n"


def _kernel_stub(op: OpSchema) -> str:
    assert op.kernel is not None
    kinds = op.kernel.kinds or {}
    tensors = {
        slot: "NestedArray" if kinds.get(slot) == "nested" else "Array"
        for slot in op.proto.inputs
    } | dict.fromkeys(op.no_need_buffer, "TensorMeta")
    name = op.kernel.funcs[0]
    decorator = f'register_kernel("{name}", ["float32", "float64"])'
    return _stub(op, decorator, name, op.kernel.params, tensors, "Array")


def _infer_meta_stub(op: OpSchema) -> str:
    assert op.infer_meta is not None
    tensors = dict.fromkeys(op.proto.inputs, "TensorMeta")
    decorator = f'register_infer_meta("{op.infer_meta.func}")'
    name = f"{op.name}_meta"
    return _stub(op, decorator, name, op.infer_meta.params, tensors, "TensorMeta")


def _stub(
    op: OpSchema,
    decorator: str,
    name: str,
    params: Sequence[str | Constant],
    tensors: dict[str, str],
    result: str,
) -> str:
    parameters: dict[str, str] = {}
    for param in params:
        if isinstance(param, Constant):
            arg, annotation = "constant", type(param.value).__name__
        elif var := op.proto.inputs.get(param):
            arg, annotation = var.arg, _of_tensor(var, tensors[param])
        else:
            arg, annotation = op.attrs[param].arg, _of_attr(op.attrs[param])
        while keyword.iskeyword(arg) or arg in parameters:
            arg += "_"
        parameters[arg] = annotation
    listed = [f"{arg}: {annotation}" for arg, annotation in parameters.items()]
    outputs = op.proto.outputs.values()
    results = ", ".join(_of_tensor(each, result) for each in outputs)
    results = f"tuple[{results}]" if len(outputs) > 1 else results
    header = f"def {name}({', '.join(listed)}) -> {results}:"
    if len(header) > _LINE_LENGTH:
        lines = "".join(f"    {each},\n" for each in listed)
        header = f"def {name}(\n{lines}) -> {results}:"
    classes = re.findall(r"\b(?:Array|DType|NestedArray|TensorMeta)\b", header)
    imported = [*sorted(set(classes)), decorator.partition("(")[0]]
    return (
        f"from phi_sim import {', '.join(imported)}\n\n\n@{decorator}\n{header}\n"
        f"    raise NotImplementedError  # return {', '.join(o.arg for o in outputs)}"
    )


def _of_tensor(var: VarProto, element: str) -> str:
    annotation = f"list[{element}]" if var.duplicable else element
    return f"{annotation} | None" if var.dispensable else annotation


def _of_attr(attr: AttrProto) -> str:
    if attr.kind in _OF_KIND:
        return _OF_KIND[attr.kind]
    if attr.kind is AttrKind.SCALAR and attr.type is AttrType.STRING:
        return "float"  # stored as text, which the kernel gets as a number
    element = _OF_TYPE[attr.type.name.removesuffix("S")]
    return f"tuple[{element}, ...]" if attr.type.name.endswith("S") else element
