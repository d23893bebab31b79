"""Writing in place in a program.

A local value is never overwritten: its Python object is pointed at the result, which
is right for every gradient. Other values are seen from outside the current block
(inputs, parameters, buffers, loop variables), so their memory is written.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import paddle
from paddle.static import pir_io

from . import conversion
from .attributes import is_differentiable


def is_written(target: Any, result_needs_gradient: bool) -> bool:
    """Whether the target's memory is to be written."""
    return _is_state(target) or not (_is_local(target) or result_needs_gradient)


def warn_of_earlier_readers(op_name: str, target: Any) -> None:
    """A program does not notice that a value which a gradient needs has changed."""
    readers = target.all_used_ops()
    if any(not value.stop_gradient for op in readers for value in op.results()):
        warnings.warn(
            f"{op_name} overwrites a tensor that an earlier op has read. If that op's"
            " gradient needs the tensor, it will be wrong: pass that op a clone()",
            stacklevel=1,
        )


def replace(op_name: str, target: Any, result: Any, was_written: bool) -> Any:
    """Make later code use `result` for `target`, and return what it should use."""
    if _is_local(target):
        target.value_assign(result)
        return target
    is_followed = _follow(target, result, was_written)
    if not (was_written and (is_followed or result.stop_gradient)):
        warnings.warn(
            f"{op_name}: a program cannot change the shape, the dtype or the gradient"
            " of this tensor in place; use the result",
            stacklevel=1,
        )
    return result


def assign(value: Any, target: Any) -> Any:
    """Copy `value` into the memory of `target`. The result has the value's gradient."""
    if value.stop_gradient or not is_differentiable(value):
        return _assign_constant(value, target)
    with paddle.enable_grad():
        return paddle._C_ops.where_(paddle.zeros_like(target, "bool"), target, value)


def copy(value: Any) -> Any:
    """Not `paddle.assign`, which Paddle would merge with a clone() after the write."""
    return paddle.scale(value, bias_after_scale=False)


def fence(value: Any) -> Any:
    """An empty write, across which the executor moves no reader of the value."""
    result = assign(value, value)
    if _is_local(value):
        value.value_assign(result)
    else:
        _follow(value, result, was_written=True)
    return result


@contextmanager
def ordered_for(targets: Sequence[Any]) -> Iterator[None]:
    """Around a write. `targets` are the values as the caller passed them.

    Code that to_static did not convert goes on reading those, and the executor would
    not see that a write to a later value changes them. No data is copied.
    """

    def touch() -> None:
        for target in targets:
            if isinstance(target, paddle.pir.Value):
                latest = conversion.in_program(target)
                if latest.persistable and not latest.is_same(target):
                    _assign_constant(latest, target)

    touch()
    yield
    touch()


def allow_returning_written_values() -> None:
    """The predictor cannot return a persistable result, and never reuses its memory."""
    append_fetch_ops = pir_io.append_pir_fetch_ops

    def unprotect_and_append(program: Any, fetched: Sequence[Any]) -> None:
        for value, _ in fetched:
            if value.persistable and value.get_defining_op().num_operands():
                value.persistable = False
        append_fetch_ops(program, fetched)

    pir_io.append_pir_fetch_ops = unprotect_and_append


def _follow(target: Any, result: Any, was_written: bool) -> bool:
    """Whether code that names `target`, which is not local, now gets `result`."""
    # Unless it is persistable, the next op may reuse its memory for an output. Paddle
    # crashes on an op that has this attribute for only some of its results.
    for value in result.get_defining_op().results() if was_written else ():
        value.persistable = value.persistable or value.is_same(result)
    # Code after a loop or a branch could not use a value from inside it.
    return _is_of_current_block(target) and conversion.redirect(target, result)


def _assign_constant(value: Any, target: Any) -> Any:
    result = paddle._C_ops.assign_out_(value, target)
    result.stop_gradient = True  # the next assign_out_ crashes if this is unset
    return result


def _is_state(value: Any) -> bool:
    source = value.get_defining_op()
    return bool(source and (value.persistable or source.name() == "pd_op.data"))


def _is_local(value: Any) -> bool:
    is_computed = value.get_defining_op() and not _is_state(value)
    return bool(is_computed) and _is_of_current_block(value)


def _is_of_current_block(value: Any) -> bool:
    block = paddle.pir.get_current_insertion_point().block()
    if source := value.get_defining_op():
        return bool(source.get_parent_block() == block)
    return any(map(value.is_same, block.args()))
