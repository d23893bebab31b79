"""Running a function of tensors in either front end, with its derivatives."""

import numpy as np
from hypothesis import strategies as st

import phi_sim
from phi_sim import static
from tests.support.arrays import assert_fresh, assert_same, whole_numbers

# "unknown" is a program whose inputs have -1 for every size.
FRONT_ENDS = ["eager", "static", "unknown"]
front_ends = st.sampled_from(FRONT_ENDS)


def run(front_end, function, *arrays, differentiable=False):
    """The results of `function`, as a list of arrays. Their metas must admit them."""
    if front_end == "eager":
        inputs = [
            phi_sim.to_tensor(array, stop_gradient=False) if differentiable else array
            for array in arrays
        ]
        return [np.asarray(result) for result in _listed(function(*inputs))]
    program, feed = static.Program(), {f"x{i}": a for i, a in enumerate(arrays)}
    with static.program_guard(program):
        inputs = [
            static.data(
                name,
                [-1] * array.ndim if front_end == "unknown" else array.shape,
                array.dtype,
                stop_gradient=not differentiable,
            )
            for name, array in feed.items()
        ]
        outputs = _listed(function(*inputs))
    results = static.Executor().run(program, feed=feed, fetch_list=outputs)
    for output, result in zip(outputs, results, strict=True):
        assert output.dtype == result.dtype
        assert output.meta.admits(result.shape)
    return results


def assert_computes(front_end, function, arrays, expected):
    """`function` gives `expected`, in fresh memory, and leaves its inputs alone."""
    before = [array.copy() for array in arrays]
    results = run(front_end, function, *arrays)
    for result, wanted in zip(results, _listed(expected), strict=True):
        assert_same(result, wanted)
        assert_fresh(result, *arrays)
    for array, original in zip(arrays, before, strict=True):
        assert_same(array, original)


def grad(outputs, inputs, seeds):
    """The gradients in whichever front end the outputs are from."""
    outputs, inputs, seeds = _listed(outputs), _listed(inputs), _listed(seeds)
    if isinstance(outputs[0], static.Variable):
        return static.gradients(outputs, inputs, seeds)
    return phi_sim.grad(outputs, inputs, seeds, create_graph=True)


def gradients(front_end, function, arrays, seeds):
    def differentiate(*inputs):
        return grad(function(*inputs), inputs, seeds)

    return run(front_end, differentiate, *arrays, differentiable=True)


def assert_derivatives(front_end, function, reference, shapes):
    """The first three derivatives of the cube of an affine `function` are exact.

    With `y = J x + b` they have closed forms in J, which `reference`, the function in
    NumPy, gives column by column.
    """
    ends = np.cumsum([0] + [np.prod(shape, dtype=int) for shape in shapes])

    def unpack(vector):
        pieces = zip(ends, ends[1:], shapes, strict=False)
        return [vector[start:stop].reshape(shape) for start, stop, shape in pieces]

    def affine(vector):
        return np.asarray(reference(*unpack(vector)), "float64")

    x, u, v = (whole_numbers(ends[-1], "float64", seed) for seed in range(3))
    weights = whole_numbers(affine(x).shape, "float64", seed=3)
    columns = [affine(unit) - affine(0 * x) for unit in np.eye(len(x))]
    jacobian = np.reshape(columns, (len(x), weights.size)).T
    w, y, ju, jv = weights.ravel(), affine(x).ravel(), jacobian @ u, jacobian @ v
    terms = 3 * w * y * y, 6 * w * y * ju, 6 * w * ju * jv
    expected = [part for term in terms for part in unpack(term @ jacobian)]

    def derivatives(*inputs):
        out = function(*inputs)
        first = grad(out * out * out, inputs, weights)
        second = grad(first, inputs, unpack(u))
        return first + second + grad(second, inputs, unpack(v))

    results = run(front_end, derivatives, *unpack(x), differentiable=True)
    for result, wanted in zip(results, expected, strict=True):
        assert_same(result, wanted)


def in_program(function, *shapes, dtype="float32"):
    """The shapes that `function`'s results have before run time."""
    with static.program_guard(static.Program()):
        inputs = [static.data(f"x{i}", shape, dtype) for i, shape in enumerate(shapes)]
        result = function(*inputs)
    return [each.shape for each in result] if isinstance(result, list) else result.shape


def unknown_ints(length=1):
    """In a program, an int tensor whose values come only at run time."""
    name = f"ints{len(static.default_main_program().global_block().vars)}"
    return static.data(name, [length], "int64")


def _listed(values):
    return list(values) if isinstance(values, (list, tuple)) else [values]
