"""A value in a program."""

from __future__ import annotations

from typing import Any, NoReturn

from phi_sim.values.dtypes import DIFFERENTIABLE
from phi_sim.values.meta import TensorMeta
from phi_sim.values.operand import Operand


class Variable(Operand):
    """A name with a shape and a dtype. It has data only while an executor runs."""

    def __init__(self, block: Any, meta: TensorMeta | None) -> None:
        self.block = self._front_end = block  # the Block that lists it
        self.name = ""  # until the block lists it
        self._meta = meta
        self._needs_grad = False
        self._blocks_grad = False  # stop_gradient was set, not left at its default
        self._views = [self]  # shared by the variables that would share memory
        self._overwritten_through: Variable | None = None

    @property
    def meta(self) -> TensorMeta:
        if self._meta is None:
            raise ValueError(
                f"variable {self.name!r} has no shape or dtype: no op has written it"
            )
        return self._meta

    @property
    def stop_gradient(self) -> bool:
        """Set it to False on data for `append_backward`; to True to cut a gradient."""
        untyped = self._meta is None
        return not (self._needs_grad and (untyped or self.dtype in DIFFERENTIABLE))

    @stop_gradient.setter
    def stop_gradient(self, stop: bool) -> None:
        self._needs_grad, self._blocks_grad = not stop, bool(stop)

    def _require_current(self) -> None:
        if self._overwritten_through is not None:
            raise ValueError(
                f"variable {self.name!r} is out of date: its view"
                f" {self._overwritten_through.name!r} was changed in place, and a"
                " program does not write through views"
            )

    def _no_data(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            f"variable {self.name!r} has no data until Executor.run fetches it"
        )

    __array__ = __bool__ = __float__ = __int__ = numpy = item = _no_data
    __array_function__ = _no_data

    def __repr__(self) -> str:
        meta = "?" if self._meta is None else self._meta
        return f"Variable({self.name}: {meta}, stop_gradient={self.stop_gradient})"
