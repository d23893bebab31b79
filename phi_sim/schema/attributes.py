"""Attribute values: as users give them, kernels take them and OpDescs store them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from phi_sim.values.convert import NUMBERS, is_foreign_tensor, read_array, show
from phi_sim.values.dtypes import (
    CODE_OF_DTYPE,
    DTYPE_OF_CODE,
    SUPPORTED,
    UNDEFINED_CODE,
    as_dtype,
)
from phi_sim.values.meta import UNKNOWN, TensorMeta
from phi_sim.values.operand import Operand

from .proto import REQUIRED, AttrKind, AttrProto, AttrType

Check: TypeAlias = Callable[[AttrProto, Any], Any]

_CODES: dict[AttrKind, dict[int, Any]] = {
    AttrKind.DATA_TYPE: {UNDEFINED_CODE: None, **DTYPE_OF_CODE},
    AttrKind.PLACE: {0: None, 1: "cpu"},
    AttrKind.DATA_LAYOUT: dict(enumerate([None, "NHWC", "NCHW", "NCDHW", "NDHWC"])),
}
_INTEGRAL = (AttrType.INT, AttrType.LONG)


@dataclass(frozen=True, slots=True, eq=False)
class TensorAttr:
    """A Scalar or an IntArray given as a tensor, or as a tuple of ints and tensors."""

    value: Any

    @property
    def operands(self) -> list[Any]:
        entries = self.value if isinstance(self.value, tuple) else [self.value]
        return [entry for entry in entries if isinstance(entry, Operand)]

    def unknown(self, attr: AttrProto) -> Any:
        """What is known of the value without the operands' data."""
        if isinstance(self.value, tuple):
            return tuple(UNKNOWN if isinstance(v, Operand) else v for v in self.value)
        return unknown_value(attr, self.value.meta)

    @property
    def has_data(self) -> bool:
        """Whether the value can be read now, because it contains no program variable."""
        return not any(operand._front_end for operand in self.operands)

    def read(self, attr: AttrProto, data_of: Callable[[Any], Any]) -> Any:
        def resolve(entry: Any) -> Any:
            return data_of(entry) if isinstance(entry, Operand) else entry

        is_list = isinstance(self.value, tuple)
        value = list(map(resolve, self.value)) if is_list else resolve(self.value)
        return check_of(attr)(attr, value)


def held_operands(attrs: Mapping[str, Any]) -> list[Any]:
    """The tensors or variables that these attribute values contain."""
    held = [value for value in attrs.values() if isinstance(value, TensorAttr)]
    return [operand for value in held for operand in value.operands]


def unknown_value(attr: AttrProto, meta: TensorMeta) -> Any:
    """The value of an attribute that a tensor of this meta holds, before run time."""
    check_holder(attr, meta)
    if attr.kind is AttrKind.SCALAR:
        return UNKNOWN
    if meta.shape == (-1,):
        raise ValueError(
            f"{attr.arg} must have a known length, on which the rank of the result may"
            f" depend; got a tensor of {meta}"
        )
    return (UNKNOWN,) * (meta.shape[0] if meta.shape else 1)


def check_holder(attr: AttrProto, meta: TensorMeta, *, entry: bool = False) -> None:
    """Refuse a tensor that cannot hold the attribute, or one `entry` of it."""
    is_scalar = attr.kind is AttrKind.SCALAR
    what = f"each tensor in {attr.arg}" if entry else attr.arg
    if meta.kind != "dense":
        raise TypeError(f"{what} must be dense; got a tensor of {meta}")
    if (not is_scalar or attr.type in _INTEGRAL) and meta.dtype.kind not in "iu":
        raise TypeError(f"{what} must hold integers; got a tensor of {meta}")
    if is_scalar or entry:
        if any(size not in (1, -1) for size in meta.shape):
            raise ValueError(f"{what} must have one element; got a tensor of {meta}")
    elif meta.ndim > 1:
        raise ValueError(f"{what} must be 1-D; got a tensor of {meta}")


def check_of(attr: AttrProto) -> Check:
    """The function that turns a user's value into the kernel's, or into a `TensorAttr`."""
    check = _BY_KIND.get(attr.kind) or _BY_TYPE[attr.type]
    if attr.default is not None:
        return check
    return lambda attr, value: None if value is None else check(attr, value)


def is_inexact(attr: AttrProto) -> bool:
    """Whether two values can be equal in Python and still differ for a kernel."""
    floats = (AttrType.FLOAT, AttrType.FLOAT64, AttrType.FLOATS, AttrType.FLOAT64S)
    return attr.kind is AttrKind.SCALAR or attr.type in (*floats, AttrType.SCALARS)


def type_of(default: Any) -> AttrType:
    """The type of an extra attribute, of which only the default is declared."""
    if isinstance(default, (list, tuple)):
        return AttrType[f"{type_of(default[0]).name}S"] if default else AttrType.SCALARS
    types = {bool: AttrType.BOOLEAN, int: AttrType.LONG, float: AttrType.FLOAT64}
    return types.get(type(default), AttrType.STRING)


def from_stored(attr: AttrProto, value: Any) -> Any:
    """The checked form of a value from a proto or an OpDesc."""
    return value if value is UNKNOWN else check_of(attr)(attr, value)


def to_stored(attr: AttrProto, value: Any) -> Any:
    if isinstance(value, TensorAttr):
        value = value.value
    if attr.kind is AttrKind.DATA_TYPE:
        return UNDEFINED_CODE if value is None else CODE_OF_DTYPE[value]
    if attr.kind in _CODES:
        codes = _CODES[attr.kind].items()
        return next((code for code, meaning in codes if meaning == value), value)
    return list(value) if isinstance(value, tuple) else value


def _wrong_type(attr: AttrProto, expected: str, value: Any) -> TypeError:
    if value is REQUIRED:
        return TypeError(f"argument {attr.arg} is required")
    return TypeError(f"{attr.arg} must be {expected}; got {show(value)}")


def _is_int(value: Any) -> bool:
    return isinstance(value, (int, np.integer)) and not isinstance(value, bool)


def _as_numpy(attr: AttrProto, value: Any) -> Any:
    return read_array(value, attr.arg) if is_foreign_tensor(value) else value


def _int_array(attr: AttrProto, value: Any) -> Any:
    if type(value) is list or type(value) is tuple:
        for entry in value:
            if type(entry) is not int:
                break
        else:
            return tuple(value)
    if isinstance(value, Operand):
        check_holder(attr, value.meta)
        return TensorAttr(value)
    value = _as_numpy(attr, value)
    if isinstance(value, np.ndarray):
        if value.dtype.kind not in "iu" and value.size:
            raise _wrong_type(attr, "integers", value)
        if value.ndim > 1:
            raise ValueError(f"{attr.arg} must be 1-D; got {show(value)}")
        return tuple(value.reshape(-1).tolist())
    listed = value if isinstance(value, (list, tuple, range)) else [value]
    entries = tuple(_int_entry(attr, entry, value) for entry in listed)
    return (
        TensorAttr(entries) if any(isinstance(v, Operand) for v in entries) else entries
    )


def _int_entry(attr: AttrProto, entry: Any, whole: Any) -> Any:
    if _is_int(entry):
        return entry if entry is UNKNOWN else int(entry)
    if isinstance(entry, (list, tuple)):
        raise ValueError(f"{attr.arg} must be 1-D; got {show(whole)}")
    if isinstance(entry, Operand):
        check_holder(attr, entry.meta, entry=True)
        return entry
    entry = _as_numpy(attr, entry)
    if isinstance(entry, np.ndarray):
        check_holder(attr, TensorMeta(entry.shape, entry.dtype), entry=True)
        return entry.item()
    raise _wrong_type(attr, "integers, or integer tensors", whole)


def _scalar(attr: AttrProto, value: Any) -> Any:
    if isinstance(value, Operand):
        check_holder(attr, value.meta)
        return TensorAttr(value)
    value = _as_numpy(attr, value)
    if isinstance(value, (np.ndarray, np.generic)) and value.dtype in SUPPORTED:
        if value.size != 1:
            raise ValueError(f"{attr.arg} must have one element; got {show(value)}")
        value = value.item()
    if attr.type is AttrType.BOOLEAN:
        return _bool(attr, value)
    if attr.type in _INTEGRAL:
        return _int(attr, value)
    if attr.type is AttrType.STRING and isinstance(value, str):
        try:
            return float(value)
        except ValueError:
            return value  # C++ text, which only the kernel may understand
    return _number(attr, value)


def _number(attr: AttrProto, value: Any) -> Any:
    if isinstance(value, np.generic) and value.dtype in SUPPORTED:
        return value.item()
    if not isinstance(value, NUMBERS):
        raise _wrong_type(attr, "a number", value)
    return value


def _int(attr: AttrProto, value: Any) -> int:
    if not _is_int(value):
        raise _wrong_type(attr, "an integer", value)
    bits = 32 if attr.type in (AttrType.INT, AttrType.INTS) else 64
    if not -(1 << bits - 1) <= int(value) < 1 << bits - 1:
        raise ValueError(f"{attr.arg} must fit in {bits} bits; got {show(value)}")
    return int(value)


def _float(attr: AttrProto, value: Any) -> float:
    number = _number(attr, value)
    if isinstance(number, (bool, complex)):
        raise _wrong_type(attr, "a real number", value)
    return float(number)


def _bool(attr: AttrProto, value: Any) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise _wrong_type(attr, "True or False", value)
    return bool(value)


def _string(attr: AttrProto, value: Any) -> str:
    if not isinstance(value, str):
        raise _wrong_type(attr, "a string", value)
    return value


def _list_of(check: Check) -> Check:
    def check_list(attr: AttrProto, value: Any) -> tuple[Any, ...]:
        is_array = isinstance(value, np.ndarray) and value.ndim == 1
        if not (is_array or isinstance(value, (list, tuple, range))):
            raise _wrong_type(attr, "a list", value)
        return tuple(check(attr, entry) for entry in value)

    return check_list


def _or_code(check: Check) -> Check:
    def check_name_or_code(attr: AttrProto, value: Any) -> Any:
        if type(value) is not int:
            return check(attr, value)
        if value not in _CODES[attr.kind]:
            raise ValueError(f"{attr.arg} must be a name or its code; got {value}")
        return _CODES[attr.kind][value]

    return check_name_or_code


def _data_type(attr: AttrProto, value: Any) -> Any:
    if value is REQUIRED:
        raise _wrong_type(attr, "a dtype", value)
    if value is None and attr.default == UNDEFINED_CODE:
        return None
    return as_dtype(value, attr.arg)


def _place(attr: AttrProto, value: Any) -> str | None:
    return None if value is None else _string(attr, value).lower()


def _layout(attr: AttrProto, value: Any) -> str | None:
    name = None if value is None else _string(attr, value).upper()
    if name in (None, "ANY", "ANYLAYOUT"):
        return None
    if name not in _CODES[AttrKind.DATA_LAYOUT].values():
        raise ValueError(
            f"{attr.arg} must be NCHW, NHWC, NCDHW, NDHWC or None; got {value!r}"
        )
    return name


_BY_KIND: dict[AttrKind, Check] = {
    AttrKind.SCALAR: _scalar,
    AttrKind.INT_ARRAY: _int_array,
    AttrKind.DATA_TYPE: _or_code(_data_type),
    AttrKind.PLACE: _or_code(_place),
    AttrKind.DATA_LAYOUT: _or_code(_layout),
}
_BY_TYPE: dict[AttrType, Check] = {
    AttrType.INT: _int,
    AttrType.LONG: _int,
    AttrType.FLOAT: _float,
    AttrType.FLOAT64: _float,
    AttrType.STRING: _string,
    AttrType.BOOLEAN: _bool,
}
_BY_TYPE |= {AttrType[f"{t.name}S"]: _list_of(check) for t, check in _BY_TYPE.items()}
_BY_TYPE[AttrType.SCALARS] = _list_of(_number)
