"""How the generated functions behave under `paddle.jit.to_static`."""

from __future__ import annotations

import importlib
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import paddle
from paddle.base.dygraph.base import in_to_static_mode

from .library import PACKAGE

_Function = TypeVar("_Function", bound=Callable[..., Any])

_MARKER = getattr(paddle.jit, "marker", None)  # which Paddle 3.0 lacks
_SOT_TABLES = "paddle.jit.sot.utils.paddle_api_config"
_RECORDER = f"paddle.jit.{'' if _MARKER else 'pir_'}dy2static.parameter_recorder"

# As for Paddle's own files, to_static is not to translate what runs eagerly here.
paddle.base.core.eval_frame_skip_file_prefix((f"{PACKAGE}/",))


def traced_whole(function: _Function) -> _Function:
    """Have to_static call a function as it calls Paddle's own, and not look inside."""
    if _MARKER:
        _MARKER.unified(function)
    else:
        paddle.jit.not_to_static(function)
        importlib.import_module(_SOT_TABLES).paddle_api_list.append(function)
    return function


def writes_in_place(function: _Function) -> _Function:
    """Have to_static leave its graph for a function, unless it is to make only one."""
    if _MARKER:
        _MARKER.force_dynamic(function)
    else:
        importlib.import_module(_SOT_TABLES).add_break_graph_apis([function])
    paddle.jit.not_to_static(function)
    return function


def in_program(value: Any) -> Any:
    """A converted function may use eager tensors, which Paddle's own ops take in."""
    if isinstance(value, (list, tuple)):
        return [in_program(each) for each in value]
    return paddle.assign(value) if isinstance(value, paddle.Tensor) else value


def overwrite(target: Any, value: Any) -> Any:
    """What stands for `target` in a program once `value` is written into it.

    A program's gradients are wrong past a write. So where there are any, nothing is
    written, as with Paddle's own in-place ops. Code that to_static has converted is
    led from `target` to `value`, but it does not convert every function.
    """
    if value.stop_gradient or not paddle.is_grad_enabled():
        paddle.assign(value, target)
        # Not assign's result, which later ops may write into.
        return value if isinstance(target, paddle.Tensor) else target
    if in_to_static_mode():
        replaced = importlib.import_module(_RECORDER)._global_inplace_map
        replaced.add(paddle.static.default_main_program(), target, value)
    warnings.warn(
        "A program cannot change a tensor that needs a gradient; use the result",
        stacklevel=4,
    )
    return value
