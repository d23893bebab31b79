"""A small kernel runtime that executes what opgen generates."""

from importlib import import_module
from typing import TYPE_CHECKING

from . import _api, _generated, core, static
from ._api import *  # noqa: F403
from .core import *  # noqa: F403
from .eager import enable_grad, grad, is_grad_enabled, no_grad
from .framework import OpDesc, load_ops, register_signature
from .framework.structure import nested_tensor
from .ops import get_num_threads, set_num_threads

__all__ = [
    "OpDesc",
    "enable_grad",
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

# Every generated function that `_api` does not wrap. mypy keeps the first definition.
if TYPE_CHECKING:
    from ._generated import *  # type: ignore[assignment]  # noqa: F403
else:
    for _name in set(_generated.__all__).difference(_api.__all__):
        globals()[_name] = getattr(_generated, _name)
    __all__ += sorted({*core.__all__, *_api.__all__, *_generated.__all__})
    core.operand.add_methods(_generated.__all__)

    def __getattr__(name):
        if name == "testing":  # which only its users should pay for
            return import_module(f"{__name__}.testing")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
