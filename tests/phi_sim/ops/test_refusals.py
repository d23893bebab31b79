"""Each refusal names the op, the argument and what was given."""

import numpy as np
import pytest

import phi_sim
from tests.support.running import run

X = np.ones((2, 3), "float32")
EMPTY = np.ones((2, 0), "float32")
INTS = np.ones(2, "int8")
ZERO_D = np.ones((), "float32")

WRONG_VALUES = [
    ("tile", X, [[2, -1]], r"repeat_times must not be negative; got \[2, -1\]"),
    ("tile", X, [[1] * 65], "repeat_times may have at most 64 entries; got 65"),
    ("tile", X, [np.ones((2, 2), int)], "repeat_times"),
    ("add", X, [np.ones(2)], r"x and y must broadcast.*\[2, 3\] and \[2\]"),
    ("equal", X, [EMPTY], r"x and y must broadcast.*\[2, 3\] and \[2, 0\]"),
    ("scale", X, [1j], "scale must be real, as x is float32; got 1j"),
    ("scale", INTS, [1, 0.5], "bias must be a whole number, as x is int8; got 0.5"),
    ("scale", INTS, [np.inf], "scale must be a whole number.*got inf"),
    ("sum", X, [2], r"axis must be in \[-2, 1\]; got 2"),
    ("sum", X, [[1, -1]], r"axis must name each axis at most once; got \[1, -1\]"),
    ("reshape", X, [[4, -1]], r"shape must hold the elements.*\[2, 3\]; got \[4, -1\]"),
    ("reshape", X, [[3]], r"shape must hold the elements.*got \[3\]"),
    ("reshape", X, [[6, 1, 0]], r"shape must hold the elements.*got \[6, 1, 0\]"),
    ("reshape", EMPTY, [[2]], r"shape must hold the elements.*got \[2\]"),
    ("reshape", X, [[-1, -1]], r"shape may hold one -1.*got \[-1, -1\]"),
    ("reshape", X, [[-2, 3]], r"shape may hold one -1.*got \[-2, 3\]"),
    ("split", X, [[1, 2]], r"sections must add up.*2; got \[1, 2\]"),
    ("split", X, [[1]], r"sections must add up.*2; got \[1\]"),
    ("split", X, [[-1, -1]], r"sections must be sizes.*got \[-1, -1\]"),
    # A program that finds this when it runs names its own op's attribute.
    (
        "split",
        X,
        [2, 1],
        "num(_or_sections)? must divide the size of the axis, 3; got 2",
    ),
    ("split", X, [0], "num must be positive; got 0"),
    ("split", ZERO_D, [1], r"x must have at least one axis; got float32\[\]"),
    ("pad_v2", X, [[1, 1]], r"paddings must hold a pair for each.*got \[1, 1\]"),
    ("pad_v2", X, [[0, 0, -2, -2]], r"paddings must not crop.*\(-2, -2\) for axis 1"),
    ("pad_v2", X, [[], [1, 2]], r"constant_values must have one element.*\[2\]"),
    ("pad_v2", X, [[], None, "wrap"], "mode must be one of constant.*got 'wrap'"),
    ("pad_v2", EMPTY, [[0, 0, 1, 0], None, "edge"], "paddings cannot pad an empty"),
    ("circular_pad", X, [[1]], r"padding must hold.*pairs.*got \[1\]"),
    ("circular_pad", X, [[1] * 6], "padding must hold.*at most x's 2 axes"),
    ("circular_pad", EMPTY, [[1, 1]], r"padding cannot pad an empty.*\(1, 1\)"),
    ("circular_pad_grad", X, [X, [1, 1]], r"out_grad must.*\[2, 5\]; got \[2, 3\]"),
]


@pytest.mark.parametrize("front_end", ["eager", "unknown"])
@pytest.mark.parametrize(("op", "x", "arguments", "message"), WRONG_VALUES)
def test_wrong_value(front_end, op, x, arguments, message):
    with pytest.raises(ValueError, match=f"{op}.*{message}"):
        run(front_end, lambda x: getattr(phi_sim, op)(x, *arguments), x)


@pytest.mark.parametrize("repeats", [[2.0], [True], "2", np.ones(1), None])
def test_repeat_times_must_be_ints(repeats):
    with pytest.raises(TypeError, match=r"tile.*repeat_times"):
        phi_sim.tile(X, repeats)


def test_a_negative_repeat_in_a_tensor_is_refused_at_run_time():
    repeats = [2, phi_sim.to_tensor([-1])]
    with pytest.raises(ValueError, match=r"tile.*repeat_times.*\[2, -1\]"):
        run("static", lambda x: phi_sim.tile(x, repeats), X)


@pytest.mark.parametrize(
    "call",
    [
        lambda: phi_sim.tile(X, [2**31, 2**31]),
        lambda: phi_sim.tile(EMPTY, [2**62, 1]),
        lambda: phi_sim.pad_v2(X, [0, 2**50, 0, 0], mode="reflect"),
        lambda: phi_sim.full([2**50], 0),
    ],
)
def test_an_output_too_large_is_refused_at_once(call):
    with pytest.raises(phi_sim.OutputTooLargeError):
        call()


@pytest.mark.parametrize(
    ("members", "axis", "error", "message"),
    [
        ([], 0, ValueError, "x"),
        ([X, X[0]], 0, ValueError, r"one rank; got float32\[2, 3\] at 0"),
        ([X, EMPTY], 0, ValueError, r"only on axis 0; got sizes \[3, 0\] on axis 1"),
        ([X], -3, ValueError, r"axis must be in \[-2, 1\]; got -3"),
        ([X[0], INTS], 0, TypeError, r"one dtype.*int8\[2\] at 1"),
    ],
)
def test_concat(members, axis, error, message):
    with pytest.raises(error, match=f"concat.*{message}"):
        phi_sim.concat(members, axis)


UNFIT = [
    ("int8", 300),
    ("uint8", -1),
    ("int32", float("nan")),
    ("int64", float("inf")),
    ("int64", 2.0**63),
    ("float16", 1e10),
    ("float64", 10**400),
    ("float32", 1j),
]


def nested(dtype="float32"):
    return phi_sim.nested_tensor([np.ones(2, dtype), np.ones(3, dtype)])


@pytest.mark.parametrize(("dtype", "value"), [*UNFIT, ("int32", 0.5), ("bool", 2)])
def test_a_padding_that_the_dtype_cannot_hold(dtype, value):
    with pytest.raises(ValueError, match=f"to_padded_tensor: padding.*{dtype} holds"):
        phi_sim.to_padded_tensor(nested(dtype), value)


@pytest.mark.parametrize(("dtype", "value"), UNFIT)
def test_a_fill_value_that_the_dtype_cannot_hold(dtype, value):
    with pytest.raises(ValueError, match=f"full: value.*{dtype} holds"):
        phi_sim.full([1], value, dtype)


@pytest.mark.parametrize("size", [[3], [2, 3, 1], [1, 3], [2, 2], [2, -1]])
def test_a_wrong_output_size(size):
    with pytest.raises(ValueError, match=r"to_padded_tensor: output_size must"):
        phi_sim.to_padded_tensor(nested(), 0, size)


def test_kinds():
    with pytest.raises(TypeError, match=r"to_padded_tensor.*nested"):
        phi_sim.to_padded_tensor(X, 0)
    with pytest.raises(TypeError, match=r"tile.*nested"):
        phi_sim.tile(nested(), [2])
