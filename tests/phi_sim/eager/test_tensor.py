import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import phi_sim
from phi_sim import to_tensor


@pytest.mark.parametrize(
    ("data", "dtype"),
    [
        ([1.5], "float32"),
        (1, "int64"),
        ([True], "bool"),
        (1j, "complex64"),
        (np.zeros(2), "float64"),
        (np.zeros(2, ">i4"), "int32"),
    ],
)
def test_default_dtypes(data, dtype):
    assert to_tensor(data).dtype == dtype


@pytest.mark.parametrize(
    ("data", "dtype", "error", "message"),
    [
        ([[1], [1, 2]], None, ValueError, "ragged"),
        ("text", None, TypeError, "got 'text'"),
        (None, None, TypeError, "got None"),
        ([300], "int8", ValueError, "does not fit int8"),
        ([2**63, -1], None, ValueError, "64 bits"),
        ([[1], [2**64]], None, ValueError, "64 bits"),
        (2**70, None, ValueError, "64 bits"),
        ([1], "float99", TypeError, "got 'float99'"),
    ],
)
def test_bad_data_is_refused(data, dtype, error, message):
    with pytest.raises(error, match=message):
        to_tensor(data, dtype)


def test_to_tensor_and_numpy_copy():
    array = np.arange(3.0)
    tensor = to_tensor(array)
    array[0] = tensor.numpy()[1] = 9
    assert tensor.tolist() == [0, 1, 2]


def test_asarray_and_dlpack_share():
    tensor = to_tensor([1.0, 2.0])
    assert np.shares_memory(np.asarray(tensor), np.from_dlpack(tensor))


def test_a_shape_equals_a_list_and_a_tuple():
    shape = to_tensor([[1, 2]]).shape
    assert shape == [1, 2] and shape == (1, 2) and shape != (2, 1)


def test_repr():
    assert repr(to_tensor([[1, 2], [3, 4]], "int8")) == (
        "Tensor(shape=[2, 2], dtype=int8, stop_gradient=True,\n"
        "       [[1, 2],\n"
        "        [3, 4]])"
    )


def test_only_one_element_is_a_number():
    assert (float(to_tensor([2.5])), int(to_tensor(3))) == (2.5, 3)
    with pytest.raises(ValueError, match=r"one element.*int64\[2\]"):
        bool(to_tensor([1, 2]))


@pytest.mark.parametrize("dtype", ["int32", "bool"])
def test_integers_and_bools_have_no_gradient(dtype):
    assert to_tensor([1], dtype, stop_gradient=False).stop_gradient


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda t: pickle.loads(pickle.dumps(t))]
)
def test_copies_are_leaves(clone):
    result = to_tensor([1.0], stop_gradient=False) * 2
    cloned = clone(result)
    assert cloned.is_leaf and not cloned.stop_gradient and cloned.tolist() == [2]


def test_set_value_checks_the_shape():
    tensor = to_tensor([1.0, 2.0])
    tensor.set_value([3, 4])
    assert tensor.tolist() == [3, 4]
    with pytest.raises(ValueError, match=r"must be float32\[2\]"):
        tensor.set_value([1])


@pytest.mark.parametrize("dtype", ["float32", "float64", "int8", "complex64"])
@pytest.mark.parametrize(
    "formula",
    [
        lambda x: x + 1,
        lambda x: 2 * x,
        lambda x: 3 - x,
        lambda x: -x - x,
        lambda x: x * 0.1,
        lambda x: np.arange(3) * x,
        lambda x: x == 2,
        lambda x: x != 2,
    ],
)
def test_operators_agree_with_numpy(formula, dtype):
    array = np.array([1, 2, 3], dtype)
    assert_array_equal(formula(to_tensor(array)).numpy(), formula(array), strict=True)


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("add", lambda x, n: x + n),
        ("add", lambda x, n: phi_sim.add(x, n)),
        ("add", lambda x, n: phi_sim.add(n, x.numpy())),
        ("add_", lambda x, n: x.add_(n)),
        ("multiply", lambda x, n: n * x),
        ("multiply", lambda x, n: phi_sim.multiply(x, n)),
        ("multiply_", lambda x, n: x.multiply_(n)),
        ("subtract", lambda x, n: x - n),
    ],
)
@pytest.mark.parametrize(
    ("dtype", "last", "beyond"), [("int8", 127, 128), ("uint64", 0, -1)]
)
def test_an_int_that_the_dtype_cannot_hold_is_refused(
    name, formula, dtype, last, beyond
):
    assert formula(to_tensor([0], dtype), last).dtype == dtype
    with pytest.raises(OverflowError, match=f"^{name}: {beyond} is out of bounds"):
        formula(to_tensor([0], dtype), beyond)


def test_such_an_int_equals_nothing():
    assert (to_tensor([44], "int8") == 300).tolist() == [False]


def test_lists_of_ints_stay_exact():
    large = [2**63 + 1, 1]
    assert to_tensor(large).tolist() == large
    assert to_tensor([np.uint64(2**60 + 1), -1]).tolist() == [2**60 + 1, -1]
    assert phi_sim.equal([2**63, 1], large).tolist() == [False, True]
    assert to_tensor([2**70, -1], "float64").tolist() == [2.0**70, -1]


@pytest.mark.parametrize("other", [2, np.float32(2), np.full(1, 2.0), to_tensor(2.0)])
def test_a_quotient_keeps_its_gradient_on_either_side(other):
    x = to_tensor([1.0], stop_gradient=False)
    assert [phi_sim.grad(y, x)[0].item() for y in (x / other, other / x)] == [0.5, -2]


@pytest.mark.parametrize(
    "use",
    [
        lambda x: x * [x, x],
        lambda x: [[1.0, x]] - x,
        lambda x: phi_sim.sum((x, x)),
        lambda x: phi_sim.cast([1.0, x], "float64"),
        lambda x: phi_sim.concat([[x], [x]]),
        lambda x: phi_sim.nested_tensor([[1.0, x]], "float64"),
    ],
)
def test_a_list_never_drops_a_gradient(use):
    x = to_tensor(2.0, stop_gradient=False)
    with pytest.raises(TypeError, match=r"needs a gradient. Join .* with concat"):
        use(x)
    with phi_sim.no_grad():
        assert use(x).tolist() == use(x.detach()).tolist()


@pytest.mark.parametrize(
    "function",
    [
        np.sum,
        np.mean,
        np.shape,
        lambda x: np.sum(a=x, axis=0, keepdims=True),
        lambda x: np.reshape(x, (3, 2), order="F"),
        lambda x: np.tile(x, 2),
        lambda x: np.split(x, 2),
        lambda x: np.concatenate([x, x]),
        lambda x: np.astype(x, "int8"),
    ],
)
def test_numpys_functions_read_a_tensor_as_an_array(function):
    array = np.arange(6.0).reshape(2, 3)
    result, expected = function(to_tensor(array)), function(array)
    assert type(result) is type(expected)
    assert_array_equal(result, expected, strict=True)


def test_numpys_functions_do_not_write_to_a_tensor():
    with pytest.raises(ValueError, match="read-only"):
        np.copyto(to_tensor([1.0]), 2)


def test_ops_are_methods():
    assert to_tensor([1, 2]).tile([2]).sum().item() == 6
    assert not hasattr(phi_sim.Tensor, "full")
