"""The CPU kernels of the built-in ops."""

from . import (  # noqa: F401
    arithmetic,
    equal,
    manipulation,
    nested,
    padding,
    padding_grad,
    reduction,
    tile,
)
from .threads import get_num_threads, set_num_threads

__all__ = ["get_num_threads", "set_num_threads"]
