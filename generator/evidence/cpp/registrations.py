"""Kernel registrations: `PD_REGISTER_KERNEL` and its relatives."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from generator.findings import Location

from .text import Source, enclosed, split

FLUID = "fluid"  # in place of a back end, for a kernel of the days before phi

_TYPED = ("name", "backend", "layout", "function")  # and then the dtypes
_EVERYWHERE = ("name", "layout", "function")
# The leading arguments of each macro that registers a kernel by itself.
FORMS = {
    "PD_REGISTER_KERNEL": _TYPED,
    "PD_REGISTER_BUILTIN_KERNEL": _TYPED,
    "PD_REGISTER_PLUGIN_KERNEL": _TYPED,
    "PD_REGISTER_STRUCT_KERNEL": ("name", "backend", "layout", "class"),
    "PD_REGISTER_GENERAL_KERNEL": (*_TYPED, "dtype"),
    "PD_REGISTER_KERNEL_FOR_ALL_DTYPE": _TYPED,
    "PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE": _EVERYWHERE,
    "PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE_EXCEPT_CUSTOM": _EVERYWHERE,
}
_REGISTERS = re.compile(r"REGISTER_\w*KERNEL(?!_NAME)\w*\s*\(")
_BODY = re.compile(r"\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_OUTPUT_DTYPE = re.compile(r"OutputAt\((\d+)\)\s*\.SetDataType\(([^;]*)\)\s*;")
_DTYPES = {
    **{"float": "float32", "double": "float64", "int": "int32"},
    **{"complex<float>": "complex64", "complex<double>": "complex128"},
}


class Registration(NamedTuple):
    name: str
    location: Location
    backend: str | None = (
        None  # None if the macro's definition is not among the sources
    )
    function: str | None = None  # as qualified there; None if it is no function
    dtypes: frozenset[str] | None = None  # None for every dtype
    # By position, the outputs whose dtype is not the kernel's, and the C++ that says so.
    output_dtypes: tuple[tuple[int, str], ...] = ()


def registrations_in(source: Source) -> Iterator[Registration]:
    code = source.code
    for call in _REGISTERS.finditer(code):
        listed = enclosed(code, call.end())
        arguments = [*split(listed or "")]
        if listed is None or not arguments or not arguments[0].isidentifier():
            continue
        name = arguments[0]
        location = source.location(code.index(name, call.end()), name)
        is_paddles = code.endswith("PD_", 0, call.start())
        form = FORMS.get("PD_" + call[0][:-1].strip()) if is_paddles else None
        if form is None or len(arguments) < len(form):
            is_fluid = call[0].startswith("REGISTER_OP_")
            if name.islower():  # the JIT has kernels of its own, such as `kVMul`
                yield Registration(name, location, FLUID if is_fluid else None)
            continue
        given = dict(zip(form, arguments, strict=False))
        function = given.get("function")
        body = _BODY.match(code, call.end() + len(listed) + 1)
        set_dtypes = _OUTPUT_DTYPE.findall(body[1] if body else "")
        yield Registration(
            name,
            location,
            given.get("backend", "ALL_BACKEND"),
            function and function.partition("<")[0].replace(" ", ""),
            frozenset(map(_dtype, filter(None, arguments[len(form) :]))) or None,
            tuple((int(index), "".join(text.split())) for index, text in set_dtypes),
        )


def _dtype(written: str) -> str:
    name = re.sub(r"\w*::|\s|_t$", "", written)
    return _DTYPES.get(name, name)
