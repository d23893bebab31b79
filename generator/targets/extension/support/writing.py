"""Writing in place in a program.

A local value is never overwritten: its Python object is pointed at the result, which
is right for every gradient. Other values are seen from outside the current block
(inputs, parameters, buffers, loop variables), so their memory is written.
"""

from __future__ import annotations

import warnings
from typing import Any

import paddle

from . import conversion

_CALLER = 5  # the stack level of the user's call


def is_written(target: Any, result_needs_gradient: bool) -> bool:
    """Whether the target's memory is to be written."""
    if _is_state(target):
        return True
    return not (_is_local(target) or result_needs_gradient)


def warn_of_earlier_readers(op_name: str, target: Any) -> None:
    """A program does not notice that a value which a gradient needs has changed."""
    readers = target.all_used_ops()
    if any(not value.stop_gradient for op in readers for value in op.results()):
        warnings.warn(
            f"{op_name} overwrites a tensor that an earlier op has read. If that op's"
            " gradient needs the tensor, it will be wrong: pass that op a clone()",
            stacklevel=_CALLER,
        )


def replace(op_name: str, target: Any, result: Any, was_written: bool) -> Any:
    """Make later code use `result` for `target`, and return what it should use."""
    is_local = _is_local(target)
    is_followed = _follow(target, result, was_written)
    if not (is_local or (was_written and (is_followed or result.stop_gradient))):
        warnings.warn(
            f"{op_name}: a program cannot change the shape, the dtype or the gradient"
            " of this tensor in place; use the result",
            stacklevel=_CALLER,
        )
    return target if is_local else result


def fence(value: Any) -> Any:
    """An empty write, across which the executor moves no reader of the value."""
    result = paddle._C_ops.assign_out_(value, value)
    is_local = _is_local(value)
    _follow(value, result, was_written=True)
    return value if is_local else result


def _follow(target: Any, result: Any, was_written: bool) -> bool:
    """Whether code that names `target` now gets `result`."""
    if _is_local(target):
        target.value_assign(result)
        return True
    # Otherwise Paddle may let the next op reuse the memory for its own output.
    result.persistable = was_written
    return conversion.redirect(target, result)


def _is_state(value: Any) -> bool:
    source = value.get_defining_op()
    return bool(source and (value.persistable or source.name() == "pd_op.data"))


def _is_local(value: Any) -> bool:
    block = paddle.pir.get_current_insertion_point().block()
    source = value.get_defining_op()
    return bool(source and source.get_parent_block() == block) and not _is_state(value)
