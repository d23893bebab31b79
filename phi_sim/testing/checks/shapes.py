"""The check that infer-meta predicts the shapes and dtypes that the kernels give."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np

from phi_sim.values.meta import TensorMeta, meta_of

from ..case import Case
from ..derived.sizes import related_axes
from ..errors import FAULTS, Evidence, Mismatch, Refused, error_text
from ..examination import Examination
from ..orders import Orders, label_of
from ..standalone.evaluation import name_in

_Metas: TypeAlias = Mapping[str, TensorMeta]

# How many times its size an axis is made. The last is 0 when it is held in 32 bits.
_FACTORS = (2**8, 2**16, 2**36)


def check_infer_meta(exam: Examination, case: Case) -> None:
    if not exam.subject.can_infer:
        return
    orders = exam.orders(case)
    known = {label: meta_of(data) for label, data in case.tensors.items()}
    _require_prediction(exam, orders, known)
    if case.is_converted or case.derivation:
        return
    for metas in _with_unknown_sizes(known):
        try:
            _require_prediction(exam, orders, metas)
        except Refused as refusal:  # it may need some size to be known
            message = f"{_given(metas)}, infer-meta raises {refusal}"
            exam.warn("infer-meta", message, case)
    # In guessed samples, unrelated axes often have the same size.
    for axes in () if exam.provided.guessed else related_axes(case):
        _require_growth(orders, known, axes)


def _require_prediction(exam: Examination, orders: Orders, metas: _Metas) -> None:
    inferred = _infer(orders, metas)
    actual = orders.outputs
    if exam.provided.guessed:  # in a program, `_C_ops` hides optional in-place outputs
        actual = {label: data for label, data in actual.items() if label in inferred}
    names = set(map(name_in, actual))
    # Paddle's own ops leave some optional outputs of a program empty.
    labels = [k for k in inferred if exam.subject.is_own or name_in(k) in names]
    if labels != list(actual):
        raise Mismatch(
            f"{_given(metas)}, infer-meta sets ({', '.join(labels)}), but the kernel"
            f" returns ({', '.join(actual)})"
        )
    has_unknown = any(-1 in meta.shape for meta in metas.values())
    for label, data in actual.items():
        if (
            exam.provided.guessed
            and has_unknown
            and inferred[label].ndim != len(data.shape)
        ):
            # The rank may depend on that size, as it does for `squeeze`.
            message = f"{_given(metas)}, infer-meta gives {label} another rank"
            return exam.warn("infer-meta", message, orders.case)
        if not inferred[label].describes(meta_of(data)):
            raise Mismatch(
                f"{_given(metas)}, infer-meta gives {inferred[label]} for {label}, but"
                f" the kernel returns {meta_of(data)}",
                Evidence(orders.request(0, metas), 0, label, meta_of(data)),
            )
    if orders.top:
        real = {label: meta_of(data) for label, data in orders.case.tensors.items()}
        _require_gradients(orders, metas, inferred, real)


def _require_gradients(
    orders: Orders, metas: _Metas, outputs: _Metas, expected: _Metas
) -> None:
    pairs = zip(orders.weights[0], orders.through, strict=True)
    weights = {name: outputs[label] for name, label in pairs}
    op = orders.subject.op.op_of_order(1)
    for name, meta in _infer(orders, {**metas, **weights}, 1).items():
        if not meta.describes(expected[name]):
            raise Mismatch(
                f"{_given(metas)}, infer-meta gives {meta} for {label_of(1, name)}",
                Evidence(
                    orders.request(1, {**metas, **weights}), 1, name, expected[name]
                ),
                op=op,
            )


def _infer(orders: Orders, metas: _Metas, order: int = 0) -> _Metas:
    request = orders.request(order, metas)
    try:
        return orders.subject.infer(request)[order]
    except Refused:
        raise
    except FAULTS as error:
        message = f"{_given(request.tensors)}, infer-meta raises {error_text(error)}"
        raise Mismatch(message, op=orders.subject.op.op_of_order(order)) from error


def _given(metas: _Metas) -> str:
    return "given " + (", ".join(f"{k} {m}" for k, m in metas.items()) or "no input")


def _resized(meta: TensorMeta, axis: int, size: int) -> TensorMeta:
    shape = (*meta.shape[:axis], size, *meta.shape[axis + 1 :])
    return TensorMeta(shape, meta.dtype, meta.kind)


def _with_unknown_sizes(known: _Metas) -> Iterator[_Metas]:
    """The metas with one size unknown, for each size; then with all of them."""
    unknown = dict(known)
    for label, meta in known.items():
        for axis in range(meta.kind == "nested", meta.ndim):
            unknown[label] = _resized(unknown[label], axis, -1)
            yield {**known, label: _resized(meta, axis, -1)}
    yield unknown


def _require_growth(orders: Orders, known: _Metas, axes: Mapping[str, int]) -> None:
    """A size that grows in proportion to an axis must go on doing so past 2 ** 31."""
    results: list[_Metas] = []
    for factor in _FACTORS:
        metas = dict(known)
        for label, axis in axes.items():
            metas[label] = _resized(
                known[label], axis, known[label].shape[axis] * factor
            )
        try:
            results.append(_infer(orders, metas))
        except (Mismatch, Refused):  # the axis cannot grow
            return
        if results[-1].keys() != orders.outputs.keys():  # their number grows with it
            return
    for label, meta in results[-1].items():
        shapes = (result[label].shape for result in results)
        for axis, (small, medium, large) in enumerate(zip(*shapes, strict=False)):
            slope = (medium - small) / (_FACTORS[1] - _FACTORS[0])
            expected = round(medium + slope * (_FACTORS[2] - _FACTORS[1]))
            is_proportional = 0.5 < small / _FACTORS[0] / (slope or np.inf) < 2
            if is_proportional and large < expected / 2:
                right = _resized(meta, axis, expected)
                raise Mismatch(
                    f"{_given(metas)}, infer-meta gives {meta} for {label}. A size may"
                    " be held in a 32-bit integer",
                    Evidence(orders.request(0, metas), 0, label, right),
                )
    if orders.top:
        _require_gradients(orders, metas, results[-1], metas)
