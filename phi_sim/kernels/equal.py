"""Exact elementwise equality, planned from how the operands broadcast."""

from __future__ import annotations

import enum
import logging
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phi_sim.core import ALL_DTYPES, Array, register_kernel, trace
from phi_sim.core.meta import Shape
from phi_sim.infermeta.elementwise import broadcast

from .layout import merge_axes


class Mode(enum.Enum):
    CONTIGUOUS = enum.auto()  # both full
    X1_SCALAR = enum.auto()
    X2_SCALAR = enum.auto()
    SANDWICH = enum.auto()  # [A, M, T] against [1, M, 1]
    TAIL_REUSE = enum.auto()  # [R, T] against [1, T]
    GENERAL = enum.auto()


class Plan(NamedTuple):
    mode: Mode
    out_shape: Shape
    x: Shape  # with axes merged
    y: Shape
    out: Shape


@lru_cache(maxsize=1024)
def plan(x: Shape, y: Shape) -> Plan:
    out_shape = broadcast(x, y)
    x, y, out = merge_axes((x, y, out_shape))
    return Plan(_mode(x, y, out), out_shape, x, y, out)


def _mode(x: Shape, y: Shape, out: Shape) -> Mode:
    if x == y:
        return Mode.CONTIGUOUS
    if len(out) == 1:
        return Mode.X1_SCALAR if x == (1,) else Mode.X2_SCALAR
    if out in (x, y):
        smaller = y if x == out else x
        if smaller == (1, out[1], 1):
            return Mode.SANDWICH
        if smaller == (1, out[1]):
            return Mode.TAIL_REUSE
    return Mode.GENERAL


@register_kernel("equal", ALL_DTYPES)
@np.errstate(all="ignore")
def equal(x: Array, y: Array) -> Array:
    mode, out_shape, x_shape, y_shape, _ = plan(x.shape, y.shape)
    if trace.isEnabledFor(logging.DEBUG):
        trace.debug("  plan: %s, %s against %s", mode.name, [*x_shape], [*y_shape])
    out = np.empty(out_shape, bool)
    np.equal(x, y, out=out)
    return out
