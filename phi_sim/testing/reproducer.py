"""A script that shows a failure with Paddle and NumPy alone, and passes once it is fixed."""

from __future__ import annotations

import keyword
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from phi_sim.values.dtypes import Array, bfloat16
from phi_sim.values.meta import TensorMeta, meta_of

from .errors import Evidence
from .standalone.evaluation import LAYOUTS, Request, name_in
from .values import PERIOD, SINGLE_EPSILON, coarsest_epsilon, position

# The source of the op's call, given a variable name for each tensor.
Call: TypeAlias = Callable[[Request, Mapping[str, str]], str]

_OWN_NAMES = (
    "np",
    "paddle",
    "ops",
    "grad",
    "actual",
    "expected",
    "step",
    "total",
    "feed",
)
_GRAD = """\
def grad(outputs, inputs, weights, again=False):
    used = [pair for pair in zip(outputs, weights) if not pair[0].stop_gradient]
    ends, seeds = [pair[0] for pair in used], [pair[1] for pair in used]
    found = paddle.grad(ends, inputs, seeds, create_graph=again, allow_unused=True)
    return [paddle.zeros_like(x) if g is None else g for x, g in zip(inputs, found)]
"""
_DIFFERENCES = """\
def total(shift):
    moved = {variable}.copy()
    moved[{index}] += shift
    results = [t.numpy() for t in below({arguments})]
    return sum(np.vdot(w, np.nan_to_num(r)).real for w, r in zip([{weights}], results))


step = {step}
actual = {actual}.numpy()[{index}]{part}
expected = (total(step) - total(-step)) / (2 * abs(step))
print("gradient:", actual, "finite differences:", expected)
np.testing.assert_allclose(actual, expected, rtol={rtol})"""
_COMPARISON = """\
actual = {actual}
expected = {expected}
print("actual:", actual, "expected:", expected, sep="\\n")
np.testing.assert_allclose(actual, expected, rtol={rtol})"""
_METAS = """\
expected = {expected}
{enable_static}actual = {actual}
print("actual:", actual.shape, actual.dtype, "expected:", expected)
shape, dtype = expected
assert len(actual.shape) == len(shape), "wrong rank"
assert all(a in (-1, b) for a, b in zip(actual.shape, shape)), "wrong shape"
assert actual.dtype.name.lower().replace("fp", "float") == dtype, "wrong dtype"
"""


class Script:
    """`prelude` imports what `call` needs. `outputs` are the names of its results."""

    def __init__(self, prelude: str, call: Call, outputs: Sequence[str]) -> None:
        self._prelude, self._call, self._outputs = prelude, call, outputs

    def source(self, evidence: Evidence) -> str:
        request = evidence.request
        data = {**_arrays(evidence.expected), **_arrays(request)}
        parts = [
            f"import numpy as np\nimport paddle\n{self._prelude}".strip(),
            "\n".join(f"{_variable(k)} = {_literal(d)}" for k, d in data.items()),
            _GRAD if request.weights and _arrays(request) else "",
            *self._test(evidence),
        ]
        text = "\n\n\n".join(part.strip() for part in parts if part)
        return text.replace("\n\n\n", "\n\n", 1) + "\n"

    def _test(self, evidence: Evidence) -> Iterator[str]:
        request, order, name, expected = evidence
        actual = f"compute({_arguments(request)})"
        result = _result(order, name) if name else ""
        if request.reads_inputs and name:
            result = _variable(name)
        yield self._function("compute", request, result)
        eps = coarsest_epsilon(_arrays(request).values())
        rtol = "1e-6" if eps < SINGLE_EPSILON else f"{max(1e-4, 4 * eps):.1g}"
        if isinstance(expected, TensorMeta):
            yield _METAS.format(
                expected=f"{list(expected.shape)}, {expected.dtype.name!r}",
                enable_static="" if _arrays(request) else "paddle.enable_static()\n",
                actual=actual,
            )
        elif isinstance(expected, int):
            yield from self._differences(evidence, actual, eps)
        elif expected is None:
            yield "paddle.enable_static()\n" * _is_static(request) + actual
            if name:
                yield f'assert not np.isnan({actual}.numpy()).any(), "it has a NaN"'
        else:
            has_bits = any(d.dtype == bfloat16 for d in _arrays(request).values())
            read = '.astype("float64").numpy()' if has_bits else ".numpy()"
            if isinstance(expected, Request):
                yield self._function("compare_with", expected, _result(order, name))
                other = f"compare_with({_arguments(expected)}){read}"
            else:
                other = _literal(expected)
            yield _COMPARISON.format(actual=actual + read, expected=other, rtol=rtol)

    def _differences(self, found: Evidence, actual: str, eps: float) -> Iterator[str]:
        request, order, name, place = found
        below = request._replace(weights=request.weights[: order - 1])
        names = request.through if order == 1 else below.targets(order - 1)
        results = _joined(_result(order - 1, label) for label in names)
        yield self._function("below", below, f"[{results}]")
        point, variable = request.data[name], _variable(name)
        is_complex = point.dtype.kind == "c"
        element, is_imaginary = divmod(place, 1 + is_complex)
        size = float(abs(point.flat[element])) or 1
        yield _DIFFERENCES.format(
            variable=variable,
            index=_joined(map(str, position(point, element))) or "()",
            arguments=_joined(
                "moved" if k == name else _variable(k) for k in below.data
            ),
            weights=_joined(map(_variable, request.weights[order - 1])),
            step=f"{size * eps ** (1 / 3):.0e}" + "j" * is_imaginary,
            actual=actual,
            part=(".real", ".imag")[is_imaginary] if is_complex else "",
            rtol="1e-5" if eps < SINGLE_EPSILON else f"{4 * eps**0.5:.1g}",
        )

    def _function(self, function: str, request: Request, result: str) -> str:
        """It takes the request's arrays, and returns `result`."""
        lines = [f"paddle.set_device({request.device!r})"]
        if request.seed is not None:
            lines.append(f"paddle.seed({request.seed})")
        if request.in_program:
            feed = _joined(f"{name}={name}" for name in map(_variable, request.data))
            lines += ["paddle.enable_static()", f"feed = dict({feed})"]
        for label, data in request.data.items():
            given = meta_of(data) if request.in_program else data
            lines.append(
                f"{_variable(label)} = {_tensor(label, given, request.layout)}"
            )
            if label in request.varying():
                lines.append(f"{_variable(label)}.stop_gradient = False")
        cloned = request.varying() if request.in_place else ()  # a leaf cannot change
        names = {k: _variable(k) + ".clone()" * (k in cloned) for k in request.tensors}
        outputs = _joined(_result(0, name) for name in self._outputs)
        rest = ", *_" * (len(self._outputs) > 1)
        lines.append(f"{outputs or '_'}{rest} = {self._call(request, names)}")
        ends = [_result(0, label) for label in request.through]
        for order, weights in enumerate(request.weights, 1):
            targets = request.targets(order)
            lists = ends, map(_variable, targets), map(_variable, weights)
            given = _joined(f"[{_joined(items)}]" for items in lists)
            is_static = request.in_program or _is_static(request)
            grad = "paddle.static.gradients" if is_static else "grad"
            again = ", again=True" * (order < len(request.weights))
            ends = [_result(order, label) for label in targets]
            lines.append(f"[{_joined(ends)}] = {grad}({given}{again})")
        if request.in_program:
            fetched = result or _joined(ends or [outputs])
            run = f"actual = paddle.static.Executor().run(None, feed, [{fetched}])"
            lines += [run, "paddle.disable_static()"]
            result = result and "paddle.to_tensor(actual[0])"
        lines += [f"return {result}"] if result else []
        return "\n    ".join([f"def {function}({_arguments(request)}):", *lines])


def _tensor(label: str, data: Any, layout: str | None) -> str:
    name, dtype = _variable(label), repr(data.dtype.name)
    if isinstance(data, TensorMeta):
        return f"paddle.static.data({name!r}, {list(data.shape)}, {dtype})"
    if not (layout and data.ndim and data.size):
        return f"paddle.to_tensor({name}, {dtype})"
    if layout == LAYOUTS[0]:
        axes = list(range(data.ndim))[::-1]
        return f"paddle.to_tensor({name}.T.copy(), {dtype}).transpose({axes})"
    return f"paddle.to_tensor(np.stack([np.zeros_like({name}), {name}], -1), {dtype})[..., 1]"


def _literal(array: Array) -> str:
    array = array.astype("float32") if array.dtype == bfloat16 else array
    first, dtype = array.ravel()[:PERIOD], repr(array.dtype.name)
    if not array.size:
        return f"np.zeros({array.shape}, {dtype})"
    if array.size > 2 * PERIOD and np.array_equal(array, np.resize(first, array.shape)):
        return f"np.resize({_literal(first)}, {array.shape})"
    text = re.sub(r"['()]", "", str(array.astype(str).tolist()))
    text = re.sub(r"(nan|inf)(j?)", lambda m: f"np.{m[1]}" + " * 1j" * bool(m[2]), text)
    return f"np.array({text}, {dtype})"


def _arrays(request: object) -> dict[str, Array]:
    data = request.data if isinstance(request, Request) else {}
    return {label: d for label, d in data.items() if isinstance(d, np.ndarray)}


def _is_static(request: Request) -> bool:
    return len(_arrays(request)) < len(request.data)


def _arguments(request: Request) -> str:
    return _joined(map(_variable, _arrays(request)))


def _result(order: int, label: str) -> str:
    """The expression for an output, or the variable of a gradient."""
    if order:
        return f"grad{order}_{_variable(label)}"
    return label.replace(name_in(label), f"result_{name_in(label)}", 1)


def _variable(label: str) -> str:
    name = label.replace("[", "_").replace("]", "")
    return name + "_" * (keyword.iskeyword(name) or name in _OWN_NAMES)


def _joined(words: Iterable[str]) -> str:
    return ", ".join(words)
