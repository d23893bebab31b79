"""The check that an op's results in each dtype follow those in the widest one.

Both kernels get the same numbers. Only what rounding, truncation and overflow cannot
explain is a fault.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from phi_sim.registry.devices import device_guard, kernel_keys_in
from phi_sim.samples import compares_dtypes
from phi_sim.values.convert import convert
from phi_sim.values.dtypes import DIFFERENTIABLE, Array, DType, as_dtype, category
from phi_sim.values.kernel_key import ANY, CPU
from phi_sim.values.meta import Buffer

from .case import Case
from .report import FAULTS, Mismatch
from .values import COMPLEX, REAL, epsilon, first_difference, flat, map_arrays

_SIGNED = [as_dtype(name) for name in ("int64", "int32")]
_NUDGES = 8


def check_dtypes(case: Case) -> None:
    if not compares_dtypes(case.info):
        return
    keys = kernel_keys_in(case.info.registry.scope)[case.use.signature.kernel]
    on_cpu = dict.fromkeys((k.dtype for k in keys if k.backend in (CPU, ANY)), CPU)
    backends = {key.dtype: key.backend for key in keys} | on_cpu
    for dtype, backend in backends.items():
        wide = _reference(dtype, on_cpu)
        if wide is None or (category(dtype) == 1 and _has_fractions(case)):
            continue
        pair = _Pair(case, dtype, wide, backend)
        found = pair.difference(np.abs if dtype.kind == "u" else np.asarray)
        # A step on the way may have wrapped, which it does not with tiny numbers.
        may_wrap = dtype.kind == "u" or (dtype.kind == "i" and dtype.itemsize < 4)
        if found and (not may_wrap or pair.difference(_tiny)):
            raise found


def _reference(dtype: DType, registered: Collection[DType]) -> DType | None:
    """The dtype to compare with. Bools have none, as their arithmetic is logic."""
    family = [[], [*REAL[:2], *_SIGNED], REAL, COMPLEX][category(dtype)]
    widest = next((each for each in family if each in registered), None)
    return None if widest is None or widest == dtype else widest


def _has_fractions(case: Case) -> bool:
    """Whether an attribute is one that an integer kernel may truncate."""
    values = [v if isinstance(v, tuple) else (v,) for v in case.attrs.values()]
    floats = [v for each in values for v in each if isinstance(v, (float, complex))]
    return any(v.imag or not v.real.is_integer() for v in floats)


def _tiny(array: Array) -> Array:
    return (np.arange(array.size) % 3 + 1).reshape(array.shape)


class _Pair:
    """One sample in a narrow dtype and in a wide one."""

    def __init__(self, case: Case, narrow: DType, wide: DType, backend: str) -> None:
        self._case = case
        self._narrow, self._wide, self._backend = narrow, wide, backend

    def difference(self, prepare: Callable[[Array], Array]) -> Mismatch | None:
        is_complex = self._narrow.kind == "c"  # and so needs imaginary parts
        source = self._case.in_dtype(self._narrow) if is_complex else self._case
        narrow = self._changed(source, self._narrow, prepare)
        wide = self._changed(narrow, self._wide, np.asarray)
        with device_guard(self._backend):
            results = _results(narrow)
        expected = _results(wide)
        if not results or _shapes(results) != _shapes(expected):
            return None
        inputs = [np.abs(flat(each)) for each in wide.data]
        scale = max((a[np.isfinite(a)].max(initial=1) for a in inputs), default=1)
        for index, (ours, theirs) in enumerate(zip(results, expected, strict=True)):
            same = self._agree(ours, theirs, float(scale))
            for nudged in self._nudged(wide, expected) if not same.all() else ():
                moved = np.abs(_numbers(nudged[index]) - _numbers(theirs))
                gap = np.abs(_numbers(ours) - _numbers(theirs))
                same |= ~(gap > 2 * moved) & np.isfinite(gap)
            if found := first_difference(ours, theirs, same):
                name = wide.info.proto.outputs[wide.use.output_slots[index]].arg
                where = "" if self._backend == CPU else f"on {self._backend}: "
                message = f"{where}against {self._wide}, {name} has {found}"
                return Mismatch(message, input=str(narrow))
        return None

    def _changed(
        self, source: Case, dtype: DType, change: Callable[[Array], Array]
    ) -> Case:
        """The sample in `dtype`, with the changed data of `source` where it varies."""
        data = [
            (
                map_arrays(lambda array: convert(np.asarray(change(array)), dtype), new)
                if own.dtype == self._case.dtype
                else own
            )
            for own, new in zip(self._case.data, source.data, strict=True)
        ]
        return replace(self._case.in_dtype(dtype), data=tuple(data))

    def _agree(self, actual: Buffer, expected: Buffer, scale: float) -> Array:
        """For each element, whether it is as expected or cannot be judged."""
        ours, theirs = _numbers(actual), _numbers(expected)
        noise = max(map(epsilon, (self._narrow, self._wide, actual.dtype)))
        excused = ~np.isfinite(theirs)
        if actual.dtype in DIFFERENTIABLE:
            largest = np.abs(theirs[~excused]).max(initial=0)
            allowed = noise**0.5 * largest + 4 * noise * scale
            excused |= ~np.isfinite(convert(theirs, actual.dtype))
            if noise > 1e-6:  # 16 bits, which also overflow on the way
                excused |= ~np.isfinite(ours)
        else:
            allowed = epsilon(expected.dtype) * (np.abs(theirs) + scale)
            excused |= _numbers(convert(theirs, actual.dtype)) != theirs
        same: Array = excused | (np.abs(ours - theirs) <= allowed)
        return same

    def _nudged(self, wide: Case, expected: list[Buffer]) -> Iterator[list[Buffer]]:
        """The wide results for inputs that are off by a few narrow roundings.

        They show where the op jumps, or magnifies an error.
        """
        step, rng = 4 * epsilon(self._narrow), np.random.default_rng(0)

        def nudge(signs: list[int], array: Array) -> Array:
            moved: Array = array * (1 + step * rng.choice(signs, array.shape))
            return moved

        for signs in [[1], [-1], *[[1, -1]] * _NUDGES] if step else ():
            results = _results(self._changed(wide, self._wide, partial(nudge, signs)))
            if _shapes(results) == _shapes(expected):
                yield results


def _results(case: Case) -> list[Buffer]:
    try:
        return case.run()
    except FAULTS:  # a refusal, or a fault that the check `runs` reports
        return []


def _shapes(results: list[Buffer]) -> list[tuple[tuple[int, ...], int]]:
    return [(each.shape, flat(each).size) for each in results]


def _numbers(data: Buffer) -> Array:
    return flat(data).astype(np.complex128)
