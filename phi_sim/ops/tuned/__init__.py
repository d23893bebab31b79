"""Faster versions of the plain kernels, for large arrays."""

from . import copying, equal, nested, padding, summing, tile
from .choice import tuned_by

__all__ = ["copying", "equal", "nested", "padding", "summing", "tile", "tuned_by"]
