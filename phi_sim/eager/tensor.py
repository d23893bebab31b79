"""The eager tensor."""

from __future__ import annotations

import operator
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from phi_sim.differentiating.graph import Edge
from phi_sim.values.convert import as_array, convert, read_array
from phi_sim.values.dtypes import (
    DIFFERENTIABLE,
    Array,
    DType,
    as_dtype,
    bfloat16,
    category,
)
from phi_sim.values.errors import GradientError
from phi_sim.values.meta import Buffer, NestedArray, TensorMeta, meta_of
from phi_sim.values.operand import Operand

_new_object = object.__new__


class Version:
    """Counts the in-place writes to memory, for all the tensors that share it."""

    writes = 0


class Views:
    """What a tensor and the views that ops made of it share."""

    __slots__ = ("base", "last_write")

    def __init__(self, base: Tensor) -> None:
        self.base = weakref.ref(base)
        # Each recorded write makes a new list, of the written tensor's edge. A view
        # that holds another list was changed through another view.
        self.last_write: Sequence[Edge | None] = ()


class Tensor(Operand):
    """An array that can remember how it was computed. `to_tensor` makes one."""

    __slots__ = ("__dict__", "__weakref__", "_data")

    # Most tensors never change these, so they cost nothing to make.
    _stop_gradient = True
    _grad: Tensor | None = None
    _retains_grads = False
    _edge: Edge | None = None  # where its gradient goes
    _views: Views | None = None
    _seen_write: Sequence[Edge | None] = ()  # the last `Views.last_write` it saw
    _borrowed = False  # whether the memory is a user's array
    _shared_version: Version | None = None

    def __init__(self, data: Buffer) -> None:
        if type(data) is not np.ndarray and type(data) is not NestedArray:
            data = as_array(data, "Tensor: data").copy()
        self._data = data

    @property
    def meta(self) -> TensorMeta:
        return meta_of(self._data)

    @property
    def dtype(self) -> DType:
        return self._data.dtype

    @property
    def stop_gradient(self) -> bool:
        """False if gradients flow to this tensor; never for integers and bools."""
        return self._stop_gradient

    @stop_gradient.setter
    def stop_gradient(self, stop: bool) -> None:
        self._stop_gradient = bool(stop) or self.dtype not in DIFFERENTIABLE

    @property
    def is_leaf(self) -> bool:
        """Whether no recorded op made this tensor."""
        return self._edge is None or not self._edge[0].edges

    @property
    def grad(self) -> Tensor | None:
        """The sum of the gradients that `backward` has computed for this leaf."""
        return self._grad

    @grad.setter
    def grad(self, value: Any) -> None:
        self._grad = None if value is None else Tensor(self._like(value, "grad"))

    def clear_grad(self) -> None:
        self._grad = None

    clear_gradient = clear_grad

    if TYPE_CHECKING:  # `phi_sim.methods` attaches these

        def retain_grads(self) -> None: ...

        def backward(
            self, grad_tensor: Any = None, retain_graph: bool = False
        ) -> None: ...

    def detach(self) -> Tensor:
        """A tensor that shares this memory and has no gradient."""
        detached = Tensor(self._data)
        detached._shared_version = self._version
        detached._borrowed = self._borrowed
        return detached

    def set_value(self, value: Any) -> None:
        """Overwrite the data, outside the graph: the way to update a parameter."""
        if not (self.is_leaf or self._stop_gradient):
            raise GradientError("set_value: the tensor is the result of a recorded op")
        self._write(self._like(value, "set_value: value"), "set_value")

    def numpy(self) -> Array:
        """A copy of the data. `numpy.asarray(tensor)` shares it instead."""
        return self._dense("numpy()").copy()

    def tolist(self) -> Any:
        if isinstance(self._data, NestedArray):
            return [member.tolist() for member in self._data.members]
        return self._data.tolist()

    def item(self) -> Any:
        """The only element, as a Python number."""
        array = self._dense("item()")
        if array.size != 1:
            raise ValueError(
                f"only a tensor of one element is a number; got {self.meta}"
            )
        return array.item()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        # A view, so that a change of its shape or flags does not reach the tensor.
        return np.array(self._dense("an array").view(), dtype=dtype, copy=copy)

    def __array_function__(
        self, function: Any, types: Any, args: Any, kwargs: dict[str, Any]
    ) -> Any:
        """NumPy's functions get arrays, or they would call methods such as `sum`."""
        args = tuple(map(_read_only, args))
        kwargs = {name: _read_only(value) for name, value in kwargs.items()}
        return np.empty(0).__array_function__(function, (np.ndarray,), args, kwargs)

    def __dlpack__(self, **options: Any) -> Any:
        if self.dtype == bfloat16:
            raise BufferError(
                "a bfloat16 tensor does not convert to DLPack, as NumPy cannot export"
                ' it; astype("float32") keeps every value'
            )
        return self._dense("DLPack").__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._dense("DLPack").__dlpack_device__()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        return operator.index(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else repr(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies and pickles are leaves, with memory of their own."""
        return to_tensor, (self._data, None, self._stop_gradient)

    def __repr__(self) -> str:
        indent = " " * len("Tensor(")
        if isinstance(self._data, NestedArray):
            kind = "nested=True, "
            members = (_text(member, indent + " ") for member in self._data.members)
            body = "[" + f",\n{indent} ".join(members) + "]"
        else:
            kind, body = "", _text(self._data, indent)
        return (
            f"Tensor(shape={self.shape}, dtype={self.dtype}, {kind}"
            f"stop_gradient={self._stop_gradient},\n{indent}{body})"
        )

    @property
    def _version(self) -> Version:
        if self._shared_version is None:
            self._shared_version = Version()
        return self._shared_version

    def _become_view_of(self, base: Tensor) -> None:
        if base._views is None:
            base._views = Views(base)
        self._views, self._seen_write = base._views, base._seen_write
        self._shared_version = base._version
        self._borrowed = base._borrowed

    def _dense(self, use: str) -> Array:
        if isinstance(self._data, NestedArray):
            raise TypeError(
                f"a nested tensor does not convert to {use}; unbind() gives its members"
            )
        return self._data

    def _like(self, value: Any, what: str) -> Buffer:
        """A copy of `value` in this tensor's dtype; it must have this shape."""
        data = to_tensor(value, self.dtype)._data
        if meta_of(data) != self.meta:
            raise ValueError(f"{what} must be {self.meta}; got {meta_of(data)}")
        return data

    def _write(self, data: Buffer, op: str) -> None:
        target = self._data
        if isinstance(target, NestedArray) or isinstance(data, NestedArray):
            self._data = data  # a nested tensor has no views
        elif not target.flags.writeable:
            raise ValueError(f"{op}: cannot write in place to a read-only array")
        else:
            np.copyto(target, data, casting="unsafe")
        self._version.writes += 1


def wrap(data: Any) -> Tensor:
    """A tensor that takes `data` as it is. Inside grad ops that may be a bare meta."""
    tensor = _new_object(Tensor)
    tensor._data = data
    return tensor


def borrow(array: Array) -> Tensor:
    """A tensor over a user's array, with no copy."""
    tensor = wrap(array)
    tensor._borrowed = True
    return tensor


def _read_only(value: Any) -> Any:
    if not isinstance(value, Tensor):
        return value
    array = np.asarray(value)
    array.flags.writeable = False
    return array


def _text(array: Array, indent: str) -> str:
    return np.array2string(array, separator=", ", prefix=indent)


def to_tensor(data: Any, dtype: Any = None, stop_gradient: bool = True) -> Tensor:
    """A tensor with a copy of `data`: a number, nested lists, an array or a tensor.

    Without `dtype`, arrays and tensors keep theirs and Python floats are float32.
    """
    if isinstance(data, Tensor):
        data = data._data
    wanted = None if dtype is None else as_dtype(dtype, "to_tensor: dtype")
    if isinstance(data, NestedArray):
        members = [
            copy_as(member, wanted, "to_tensor: data") for member in data.members
        ]
        tensor = Tensor(NestedArray(members))
    else:
        tensor = Tensor(copy_as(data, wanted, "to_tensor: data"))
    if not stop_gradient:
        tensor.stop_gradient = False
    return tensor


def copy_as(data: Any, dtype: DType | None, what: str) -> Array:
    """A contiguous copy of `data`, in `dtype` if that is given."""
    if dtype is None:
        return as_array(data, what).copy()
    array = read_array(data, what, dtype)
    if category(dtype) == 1 and isinstance(data, (int, float, list, tuple)):
        try:  # straight from Python, which keeps big ints exact and checks the range
            return np.array(data, dtype)
        except (OverflowError, ValueError, TypeError) as error:
            raise ValueError(f"{what} does not fit {dtype}: {error}") from None
    converted = convert(array, dtype)
    return array.copy() if converted is array else np.asarray(converted, order="C")
