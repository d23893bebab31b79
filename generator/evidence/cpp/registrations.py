"""Kernel registrations: `PD_REGISTER_KERNEL` and its relatives."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from generator.findings import Location

from .macros import MACRO_CALL, Expanded
from .text import ENDIF, IF, enclosed, matches, split

FLUID = "fluid"  # in place of a back end, for a kernel that is older than phi

BACKENDS = (
    *("CPU", "GPU", "XPU", "IPU", "KPS", "GPUDNN", "OneDNN", "ONEDNN", "Custom"),
    *("CUSTOM", "ALL_BACKEND", FLUID),
)
LAYOUTS = (
    *("ALL_LAYOUT", "ANY", "UNDEFINED", "NHWC", "NCHW", "NCDHW", "NDHWC", "ONEDNN"),
    *("SPARSE_COO", "SPARSE_CSR", "PSTRING_UNION", "STRIDED"),
)
DTYPES = {
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
    *("bool", "int", "float", "double", "float16", "bfloat16", "float32", "float64"),
    *("complex64", "complex128", "complex<float>", "complex<double>", "pstring"),
    *("float8_e4m3fn", "float8_e5m2"),
}

_TYPED = ("name", "backend", "layout", "function")  # and then the dtypes
_EVERYWHERE = ("name", "layout", "function")
# The leading arguments of each of Paddle's macros that registers a kernel.
FORMS = {
    "PD_REGISTER_KERNEL": _TYPED,
    "PD_REGISTER_BUILTIN_KERNEL": _TYPED,
    "PD_REGISTER_CPU_KERNEL": _TYPED,
    "PD_REGISTER_NON_CPU_KERNEL": _TYPED,
    "PD_REGISTER_PLUGIN_KERNEL": _TYPED,
    "PD_CUSTOM_KERNEL_REGISTER": _TYPED,
    "PD_BUILD_PHI_KERNEL": _TYPED,
    "PD_BUILD_NEW_PHI_KERNEL": (*_TYPED, "infer_meta"),
    "PD_REGISTER_STRUCT_KERNEL": ("name", "backend", "layout", "class"),
    "PD_REGISTER_GENERAL_KERNEL": (*_TYPED, "dtype"),
    "PD_REGISTER_KERNEL_FOR_ALL_DTYPE": _TYPED,
    "PD_CUSTOM_KERNEL_REGISTER_FOR_ALL_DTYPE": _TYPED,
    "PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE": _EVERYWHERE,
    "PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE_EXCEPT_CUSTOM": _EVERYWHERE,
}
_SIGNS = re.compile(r"KERNEL\w*\s*\(?"), re.compile("ALL_LAYOUT")
_LIKE_A_FORM = re.compile(r"(?=.*KERNEL(?!_NAME)).*(REG|BUILD)")
_DECLARES = "PD_DECLARE_KERNEL"  # which only refers to a registration
_BODY = re.compile(r"\s*\{([^{}]*(?:\{[^{}]*\}[^{}]*)*)\}")
_OUTPUT_DTYPE = re.compile(r"OutputAt\((\d+)\)\s*\.SetDataType\(([^;]*)\)\s*;")
_NOT_A_DTYPE = re.compile(r"\b\w+::|::|\s|_t\b")
_DTYPE_NAMES = {
    **{"float": "float32", "double": "float64", "int": "int32"},
    **{"complex<float>": "complex64", "complex<double>": "complex128"},
}


class Registration(NamedTuple):
    name: str
    location: Location
    macro: str
    backend: str | None = None  # None if the macro's definition is not in the sources
    layout: str = ""
    function: str | None = None  # as qualified there; None if it is not a function
    dtypes: frozenset[str] | None = None  # None for every dtype, or if they are unknown
    # By position, the outputs whose dtype is not the kernel's, and the C++ that says so.
    output_dtypes: tuple[tuple[int, str], ...] = ()
    is_conditional: bool = False  # it is inside an `#if`


def registrations_in(file: Expanded) -> Iterator[Registration]:
    code = file.code
    depth = done = 0  # of `#if`
    for call in _likely_calls(code):
        depth += code.count(IF, done, call.end()) - code.count(ENDIF, done, call.end())
        done = call.end()
        macro, listed = call[1], enclosed(code, call.end()) or ""
        if macro == _DECLARES or not (
            _LIKE_A_FORM.match(macro) or "ALL_LAYOUT" in listed
        ):
            continue
        arguments = [*split(listed)]
        if not (arguments and arguments[0].isidentifier()):
            continue
        name, form = arguments[0], FORMS.get(macro)
        location = file.location(code.index(name, call.end()), name)
        if form is None or len(arguments) < len(form):
            backend = FLUID if macro.startswith("REGISTER_OP_") else None
            if name.islower():  # the JIT has kernels of its own, such as `kVMul`
                yield Registration(name, location, macro, backend)
            continue
        given = dict(zip(form, arguments, strict=False))
        # Without a layout, a dtype is in the place of the function.
        function = given.get("function") if given["layout"].isupper() else None
        body = _BODY.match(code, call.end() + len(listed) + 1)
        set_dtypes = _OUTPUT_DTYPE.findall(body[1] if body else "")
        yield Registration(
            name,
            location,
            macro,
            given.get("backend", "ALL_BACKEND"),
            given["layout"],
            function and function.partition("<")[0].replace(" ", ""),
            _dtypes(arguments[len(form) :]),
            tuple((int(index), "".join(text.split())) for index, text in set_dtypes),
            is_conditional=depth > 0,
        )


def _likely_calls(code: str) -> Iterator[re.Match[str]]:
    """The macro calls of each statement that has a sign of a registration."""
    done = 0
    for sign in matches(_SIGNS, code):
        start = max(done, code.rfind(";", done, sign.end()))
        done = max(done, sign.end())
        yield from MACRO_CALL.finditer(code, start, done)


def _dtypes(written: list[str]) -> frozenset[str] | None:
    names = _NOT_A_DTYPE.sub("", ",".join(written)).split(",")
    if any(map(str.isupper, names)):  # a macro, which may list any dtypes
        return None
    return frozenset(_DTYPE_NAMES.get(name, name) for name in names if name) or None
