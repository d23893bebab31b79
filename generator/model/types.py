"""The types of arguments, and the codes of their enumerators."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

FLOAT_MAX = (2 - 2**-23) * 2**127

# None is a value that only C++ can compute.
Value: TypeAlias = "bool | int | float | str | tuple[Value, ...] | None"


@dataclass(frozen=True, slots=True, eq=False)
class Type:
    """TYPES has the only instances, so they compare by identity."""

    name: str
    element: str
    is_list: bool = False
    kind: str = "PLAIN"  # as phi_sim's AttrKind

    @property
    def is_tensor(self) -> bool:
        return self.element == "Tensor"

    @property
    def form(self) -> str:
        """The compat key that says how a tensor can give its value, if one can."""
        if self.kind == "INT_ARRAY":
            return "int_array"
        return "scalar" if self.name.startswith("Scalar") else ""

    def __str__(self) -> str:
        return self.name


_PLAIN = ("Tensor", "bool", "int", "int64_t", "float", "double", "str")
TYPES = {
    type.name: type
    for type in (
        *(Type(name, name) for name in _PLAIN),
        *(Type(f"{name}[]", name, is_list=True) for name in (*_PLAIN, "Scalar")),
        *(Type(f"Scalar({name})", name, kind="SCALAR") for name in _PLAIN[1:6]),
        Type("Scalar", "Scalar", kind="SCALAR"),
        Type("IntArray", "int64_t", is_list=True, kind="INT_ARRAY"),
        Type("DataType", "int", kind="DATA_TYPE"),
        Type("Place", "int", kind="PLACE"),
        Type("DataLayout", "int", kind="DATA_LAYOUT"),
    )
}
NESTED = "nested"
TENSOR_KINDS = ("dense", "selected_rows", "sparse_coo", "sparse_csr", NESTED)

DATA_TYPES = {
    "UNDEFINED": -1,
    **{"BOOL": 0, "INT16": 1, "INT32": 2, "INT64": 3},
    **{"FLOAT16": 4, "FLOAT32": 5, "FLOAT64": 6, "UINT8": 20, "INT8": 21},
    **{"BFLOAT16": 22, "COMPLEX64": 23, "COMPLEX128": 24},
    **{"FLOAT8_E4M3FN": 32, "FLOAT8_E5M2": 33},
    **{"UINT16": 36, "UINT32": 37, "UINT64": 38},
}
_LAYOUTS = {"UNDEFINED": 0, "NHWC": 1, "NCHW": 2, "NCDHW": 3, "NDHWC": 4}
ENUMERATORS = {
    "DATA_TYPE": {f"DataType::{name}": code for name, code in DATA_TYPES.items()},
    "DATA_LAYOUT": {
        f"DataLayout::{name}": code
        for name, code in {
            **_LAYOUTS,
            **{f"k{name}": code for name, code in _LAYOUTS.items() if code},
            **dict.fromkeys(("ANY", "ALL_LAYOUT", "kAnyLayout"), 0),
        }.items()
    },
    "PLACE": {"Place": 0, "CPUPlace": 1, "GPUPlace": 2, "GPUPinnedPlace": 3},
}
