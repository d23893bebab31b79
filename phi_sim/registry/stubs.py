"""Stubs for the hand-written functions that an op lacks."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterable, Iterator, Sequence

from phi_sim.schema.op import OpSchema
from phi_sim.schema.proto import AttrKind, AttrProto, AttrType, Constant, VarProto
from phi_sim.values.errors import nearest

from .library import BUILT_IN, Library, all_entries
from .projects import ProjectLibrary

_LINE_LENGTH = 88
_IMPORTED = re.compile(r"\b(?:Array|DType|NestedArray|TensorMeta)\b|(?<=@)register_\w+")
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


def missing_functions(
    op: OpSchema, library: Library | None
) -> Iterator[tuple[str, str]]:
    """The kind and the name of each function that `op` needs and `library` lacks."""
    if op.kernel and not (library and any(map(library.kernels, op.kernel.funcs))):
        yield "kernel", op.kernel.funcs[0]
    if op.infer_meta and not (
        library and library.find("infer_meta", op.infer_meta.func)
    ):
        yield "infer_meta", op.infer_meta.func
    if op.signature is None and not (library and library.find("signature", op.type)):
        yield "signature", op.type


def module_stub(ops: Iterable[OpSchema], library: Library | None, home: Library) -> str:
    """A module of the project `home`, with the functions that `library` lacks, or ""."""
    stubs: dict[tuple[str, str], str] = {}
    for op in ops:
        for kind, name in missing_functions(op, library):
            if kind in _STUBS:
                stubs.setdefault((kind, name), _STUBS[kind](op))
    code = "\n\n\n".join(stubs.values())
    return code and _with_imports(code, home) + "\n"


def missing_help(
    op: OpSchema, kind: str, ops: Iterable[OpSchema], library: Library
) -> str:
    """The end of the error for a missing function: the nearest name, and a stub."""
    if kind not in _STUBS:
        return ". The op needs one because it is under manual_signature"
    name = dict(missing_functions(op, library))[kind]
    known = [other for other in all_entries(kind) if any(library.levels(kind, other))]
    # A name that no op uses is the most likely misspelling.
    used = {func for other in ops if other.kernel for func in other.kernel.funcs}
    used |= {other.infer_meta.func for other in ops if other.infer_meta}
    unused = [n for n in known if n not in used and not BUILT_IN.own(kind, n)]
    near = nearest(name, unused) or nearest(name, known)
    said = f" The nearest registered name is {near!r}." if near else ""
    return f".{said} A stub:\n\n{_with_imports(_STUBS[kind](op), library)}"


def _with_imports(code: str, home: Library) -> str:
    """A project whose package has no library gets the global decorators."""
    if (
        isinstance(home, ProjectLibrary)
        and home.libraries
        and all("." in module for module in home.modules)
    ):
        code = "from . import library\n\n\n" + re.sub("(?m)^@", "@library.", code)
    else:
        code = "\n" + code
    names = set(_IMPORTED.findall(code))
    return f"from phi_sim import {', '.join(sorted(names))}\n\n{code}"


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


_STUBS = {"kernel": _kernel_stub, "infer_meta": _infer_meta_stub}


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
    results = ", ".join(_of_tensor(output, result) for output in outputs)
    results = f"tuple[{results}]" if len(outputs) > 1 else results
    header = f"def {name}({', '.join(listed)}) -> {results}:"
    if len(header) > _LINE_LENGTH:
        lines = "".join(f"    {parameter},\n" for parameter in listed)
        header = f"def {name}(\n{lines}) -> {results}:"
    return (
        f"@{decorator}\n{header}\n"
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
