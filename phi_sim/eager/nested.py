"""Creating and splitting nested tensors."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from phi_sim.differentiating.private_ops import NEST, UNBIND
from phi_sim.running.binding import require_constant
from phi_sim.values.convert import is_literal, show
from phi_sim.values.dtypes import as_dtype, category
from phi_sim.values.operand import Operand

from .front_end import EAGER
from .tensor import Tensor, copy_as


def nested_tensor(
    members: Iterable[Any], dtype: Any = None, stop_gradient: bool | None = None
) -> Tensor:
    """A nested tensor with a copy of `members`: tensors of one rank and dtype.

    Gradients reach the members. With `stop_gradient=False` and constant members, the
    result is itself a leaf, whose gradient is nested.
    """
    if isinstance(members, (str, Operand)) or not isinstance(members, Iterable):
        raise TypeError(
            f"nested_tensor: members must be a list of tensors; got {show(members)}"
        )
    listed = list(members)
    for member in listed:
        require_constant(member, "nested_tensor: each member")
    if dtype is not None:
        wanted = as_dtype(dtype, "nested_tensor: dtype")
        listed = [_in_dtype(member, wanted) for member in listed]
    nested: Tensor = EAGER.call(NEST, {"X": _type_literals(listed)}, {}).tensor("Out")
    if stop_gradient is not None:
        nested.stop_gradient = stop_gradient
    return nested


def _in_dtype(member: Any, dtype: Any) -> Any:
    if isinstance(member, Operand):
        return member if member.dtype == dtype else member.astype(dtype)
    return copy_as(member, dtype, "nested_tensor: members")


def _type_literals(members: list[Any]) -> list[Any]:
    """Lists of Python numbers take the others' dtype, if it can hold their kind."""
    read = {
        index: copy_as(member, None, "nested_tensor: members")
        for index, member in enumerate(members)
        if is_literal(member)
    }
    if not read:
        return members
    typed = [m.dtype for m in members if isinstance(m, (Operand, np.ndarray))]
    written = [array.dtype for array in read.values() if array.size]
    dtype = max([*typed[:1], *written], key=category, default=as_dtype("float32"))
    return [_in_dtype(m, dtype) if i in read else m for i, m in enumerate(members)]


def unbind(self: Operand) -> list[Any]:
    """Copies of the members of a nested tensor."""
    return EAGER.call(UNBIND, {"X": self}, {}).values
