"""A small kernel runtime that executes what opgen generates."""

from importlib import import_module
from typing import TYPE_CHECKING

from . import _api, _derived, core, methods, static
from ._api import *  # noqa: F403
from ._derived import *  # noqa: F403
from .core import *  # noqa: F403
from .eager import enable_grad, grad, is_grad_enabled, no_grad
from .eager.nested import nested_tensor
from .framework import OpDesc, load_ops, register_signature
from .ops import get_num_threads, set_num_threads
from .paddle_bridge import for_paddle

__all__ = [
    "OpDesc",
    "enable_grad",
    "for_paddle",
    "get_num_threads",
    "grad",
    "is_grad_enabled",
    "load_ops",
    "nested_tensor",
    "no_grad",
    "register_signature",
    "set_num_threads",
    "static",
]

bool = core.ALL_DTYPES[0]  # not in __all__, where it would hide Python's
int8, int16, int32, int64, uint8, uint16, uint32, uint64 = core.INTEGER_DTYPES
float16, _, float32, float64 = core.FLOAT_DTYPES
complex64, complex128 = core.COMPLEX_DTYPES
__all__ += [dtype.name for dtype in core.NUMBER_DTYPES if dtype != core.bfloat16]

if TYPE_CHECKING:
    from ._generated import *  # type: ignore[assignment]  # noqa: F403
else:
    _functions = _api.functions() | {n: getattr(_derived, n) for n in _derived.__all__}
    globals().update(_functions)
    methods.attach(_functions)
    __all__ += sorted({*core.__all__, *_functions})

    def __getattr__(name):
        if name == "testing":  # imported on first use, as it is slow to import
            return import_module(f"{__name__}.testing")
        raise AttributeError(
            f"module {__name__!r} has no attribute {name!r}. It has only a few of"
            " Paddle's functions, which phi_sim.__all__ and opgen's docs/operators.md"
            " list"
        )
