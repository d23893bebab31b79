"""The key that a kernel is registered under."""

from __future__ import annotations

from typing import NamedTuple

from .dtypes import DType

CPU = "cpu"
ANY = "any"


class KernelKey(NamedTuple):
    backend: str
    layout: str
    dtype: DType

    def __str__(self) -> str:
        return f"({self.backend}, {self.layout}, {self.dtype})"
