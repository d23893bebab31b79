"""The checks that an extension op gives its eager results in a Paddle program too."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from phi_sim.values.meta import meta_of

from .comparing import rerun_difference
from .errors import FAULTS, Evidence, Mismatch, error_text
from .orders import label_of
from .standalone.evaluation import Request
from .subject import Subject


def check_front_ends(subject: Subject, request: Request) -> None:
    _compare(subject, request._replace(in_program=True), request, "in a program")


def check_forms(subject: Subject, request: Request) -> None:
    """Each Scalar and IntArray in turn is given as a tensor."""
    for name, type, _ in subject.op.parameters:
        value = request.attrs.get(name)
        if type not in ("Scalar", "IntArray") or value is None or not np.size(value):
            continue
        held = request._replace(tensors={**request.tensors, name: np.asarray(value)})
        how = f"with {name} as a tensor"
        _compare(subject, held, request, how)
        _require_prediction(subject, held, how)
        in_program = held._replace(in_program=True)
        _compare(subject, in_program, request, f"in a program, {how}")


def _require_prediction(subject: Subject, request: Request, how: str) -> None:
    metas = {label: meta_of(data) for label, data in request.tensors.items()}
    unrun = request._replace(tensors=metas, weights=())
    advice = "\n(Where FromTensor() is true, the value is unknown: infer a size of -1.)"
    with _errors_as_mismatch(how, advice):
        inferred = subject.infer(unrun)[0]
    for label, data in subject.evaluate(request._replace(weights=()))[0].items():
        if label in inferred and not inferred[label].describes(meta_of(data)):
            raise Mismatch(
                f"{how}, infer-meta gives {inferred[label]} for {label}, but the kernel"
                f" returns {meta_of(data)}{advice}",
                Evidence(unrun, 0, label, meta_of(data)),
            )


def _compare(subject: Subject, request: Request, plain: Request, how: str) -> None:
    # Paddle's passes can make the higher gradients of any op wrong in a program.
    request, plain = (r._replace(weights=r.weights[:1]) for r in (request, plain))
    expected = subject.evaluate(plain)
    with _errors_as_mismatch(how):
        actual = subject.evaluate(request)
    for order, values in enumerate(expected):
        for name, data in values.items():
            if name not in actual[order]:
                raise Mismatch(f"{how}, the op does not return {name}")
            if found := rerun_difference(actual[order][name], data):
                message = f"{how}, {label_of(order, name)} has {found}"
                raise Mismatch(message, Evidence(request, order, name, plain))


@contextmanager
def _errors_as_mismatch(how: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except FAULTS as error:
        raise Mismatch(f"{how}, the op raises {error_text(error)}{advice}") from error
