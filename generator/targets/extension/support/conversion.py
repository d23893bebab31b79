"""How the generated functions behave under `paddle.jit.to_static`."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any, TypeVar

import paddle
from paddle.base.dygraph.base import in_to_static_mode
from paddle.jit.dy2static.convert_operators import convert_load

from .build import PACKAGE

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
    """The value that a program now has for a tensor, or for each of a list.

    A converted function may also use eager tensors, as with Paddle's own ops.
    """
    if isinstance(value, (list, tuple)):
        return [in_program(item) for item in value]
    if not in_to_static_mode():
        return paddle.assign(value) if isinstance(value, paddle.Tensor) else value
    is_tensor = isinstance(value, (paddle.Tensor, paddle.pir.Value))
    # The first load makes an eager tensor a value, and the second follows writes.
    return convert_load(convert_load(value)) if is_tensor else value


def redirect(old: Any, new: Any) -> bool:
    """Make converted code read `new` where it names `old`. False outside to_static."""
    if not in_to_static_mode():
        return False
    replaced = importlib.import_module(_RECORDER)._global_inplace_map
    replaced.add(paddle.static.default_main_program(), old, new)
    return True
