"""The infer-meta functions of the built-in ops, which also check their arguments."""

from . import (  # noqa: F401
    creation,
    elementwise,
    general,
    joining,
    nested,
    padding,
    reduction,
    reshape,
    tile,
)

__all__: list[str] = []
