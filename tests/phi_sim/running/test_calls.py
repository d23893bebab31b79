import tracemalloc

import numpy as np
import pytest

import phi_sim
from phi_sim import to_tensor
from phi_sim.running.kernel_call import MAX_PREPARED, _prepared

X = np.arange(2.0)


@pytest.mark.parametrize(
    ("good", "equal_but_bad"), [([2], [2.0]), ([1], [True]), (1, True), (2, 2.0)]
)
def test_a_remembered_call_does_not_admit_an_equal_value(good, equal_but_bad):
    phi_sim.tile(X, good)
    with pytest.raises(TypeError, match="tile: repeat_times must be integers"):
        phi_sim.tile(X, equal_but_bad)


@pytest.mark.parametrize("number", [float, np.float64])
def test_zeros_of_either_sign_are_remembered_apart(number):
    values = [phi_sim.full([], number(zero)).item() for zero in (0.0, -0.0, 0.0)]
    assert np.signbit(values).tolist() == [False, True, False]


def test_a_tensor_attribute_is_read_at_each_call():
    repeats = to_tensor([1])
    assert phi_sim.tile(X, repeats).shape == [2]
    repeats.add_(2)
    assert phi_sim.tile(X, repeats).shape == [6]


def test_an_array_that_needs_converting_is_converted_each_time():
    swapped = np.arange(2, dtype=np.dtype("int32").newbyteorder())
    for _ in range(2):
        assert phi_sim.tile(swapped, 1).dtype == np.dtype("int32")


def test_what_is_remembered_is_bounded():
    for value in range(MAX_PREPARED):
        phi_sim.full([], value)
    assert len(_prepared) <= MAX_PREPARED


def test_arrays_are_not_copied_on_the_way_in_or_out():
    large = np.ones(1 << 20)
    tracemalloc.start()
    try:
        out = np.asarray(phi_sim.tile(large, [1]))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1.1 * out.nbytes


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_python_numbers_follow_the_typed_input(dtype):
    assert phi_sim.add(np.zeros((), dtype), 0.1).item() == 0.1


@pytest.mark.parametrize(
    ("repeats", "error", "message"),
    [
        (None, TypeError, "got None"),
        ("2", TypeError, "got '2'"),
        (np.array([1.0]), TypeError, r"float64\[1\]"),
        (to_tensor([1.0]), TypeError, "must hold integers"),
        (to_tensor([[1]]), ValueError, "must be 1-D"),
        ([[1]], ValueError, "must be 1-D"),
        ([1, to_tensor([1, 2])], ValueError, "must have one element"),
        ([-1, to_tensor(1)], ValueError, "-1"),
    ],
)
def test_errors_name_the_op_the_argument_and_the_value(repeats, error, message):
    with pytest.raises(error, match=f"^tile: .*repeat_times.*{message}"):
        phi_sim.tile(X, repeats)


@pytest.mark.parametrize("shape", [(2,), (0, 2)])
def test_an_output_too_large_is_refused(shape):
    with pytest.raises(phi_sim.OutputTooLargeError, match="tile: out would be"):
        phi_sim.tile(np.ones(shape), [2**62])


def test_a_list_input_takes_only_a_list_with_tensors():
    with pytest.raises(TypeError, match="concat: x must be a list"):
        phi_sim.concat(X)
    with pytest.raises(ValueError, match="concat: input x needs at least one tensor"):
        phi_sim.concat([])
