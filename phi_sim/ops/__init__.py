"""The built-in ops.

A family's module holds its infer-meta functions (which also check the arguments), CPU
kernels, signatures, references and samples. `tuned` holds faster versions of
some kernels, for large arrays.
"""

from phi_sim.registry.library import BUILT_IN as library

from . import (  # noqa: F401
    arithmetic,
    cast,
    comparison,
    creation,
    indexing,
    joining,
    like_inputs,
    matmul,
    nested,
    padding,
    quotients,
    reduction,
    reshape,
    tile,
    transpose,
    unary,
)
from .tuned.threads import get_num_threads, set_num_threads

__all__ = ["get_num_threads", "library", "set_num_threads"]
