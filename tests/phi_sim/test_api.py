import numpy as np
import pytest

import phi_sim
from phi_sim import static, to_tensor
from tests.support.projects import python

X = np.arange(6).reshape(2, 3)


def test_generated_functions_are_exported_but_for_the_helpers():
    hidden = set(phi_sim._generated.__all__) - set(phi_sim.__all__)
    assert hidden == {"conj", "get_item", "reduce_as"}
    assert all(hasattr(phi_sim, name) for name in phi_sim.__all__)


def test_the_runtime_imports_nothing_of_the_generator(tmp_path):
    code = "import sys, phi_sim.testing; print(*sys.modules)"
    loaded = set(python("-c", code, cwd=tmp_path).stdout.split())
    assert not loaded & {"yaml", "jinja2", "black", "generator", "generated"}


def test_a_wrapper_has_the_docstring_of_the_yaml():
    assert phi_sim.tile.__doc__ == phi_sim._generated.tile.__doc__ != ""


def test_paddles_keywords():
    assert phi_sim.sum(X, axis=None, keepdim=True, name="n").tolist() == [[15]]
    assert phi_sim.scale(X, scale=2, bias=1, act=None).tolist()[0] == [1, 3, 5]
    assert phi_sim.full(shape=[1], fill_value=2).dtype == "float32"
    assert phi_sim.full([1], True).dtype == "bool"
    with pytest.raises(ValueError, match=r"scale: act .* got 'relu'"):
        phi_sim.scale(X, act="relu")


@pytest.mark.parametrize(
    ("parts", "widths"),
    [
        (3, [1, 1, 1]),
        (to_tensor(3), [1, 1, 1]),
        (np.array(3), [1, 1, 1]),
        (to_tensor([3]), [3]),
        ([1, -1], [1, 2]),
    ],
)
def test_split_takes_a_count_or_sizes(parts, widths):
    pieces = phi_sim.split(X, num_or_sections=parts, axis=1)
    assert [piece.shape[1] for piece in pieces] == widths


PAIRS = [[1, 0], [0, 2]]


@pytest.mark.parametrize(
    "paddings",
    [
        PAIRS,
        [1, 0, 0, 2],
        np.array(PAIRS),
        list(np.array(PAIRS)),
        to_tensor(PAIRS),
        [[1, 0], [0, to_tensor(2)]],
    ],
)
def test_paddings_are_pairs_or_flat(paddings):
    assert phi_sim.pad_v2(X, paddings).tolist() == np.pad(X, PAIRS).tolist()


def test_paddings_may_be_a_variable_of_pairs(program):
    out = phi_sim.pad_v2(X, static.data("p", [2, 2], "int64"))
    assert static.Executor().run(program, {"p": PAIRS}, [out])[0].shape == (3, 5)


@pytest.mark.parametrize(
    "paddings", [[[1, 0, 0], [2]], [[1, 0], 0, 2], np.ones((1, 4))]
)
def test_paddings_of_another_shape_are_refused(paddings):
    with pytest.raises(ValueError, match="pad_v2: paddings must be flat, or pairs"):
        phi_sim.pad_v2(X, paddings)


def test_circular_pad_grad_is_public():
    assert phi_sim.circular_pad_grad([0, 0], [1, 2, 4], [1, 0]).tolist() == [2, 5]


def test_a_count_of_parts_cannot_be_a_variable(program):
    with pytest.raises(TypeError, match="must know the count of parts"):
        phi_sim.split(X, static.data("n", [], "int64"))


def test_an_explicit_dtype_keeps_python_numbers():
    assert phi_sim.cast([0.1], "float64").tolist() == [0.1]
    assert phi_sim.cast(0.1j, "complex128").item() == 0.1j
    assert phi_sim.cast([2.0**24 + 1], "int32").tolist() == [2**24 + 1]
    assert phi_sim.sum([0.1, 0.2], dtype="float64").item() == 0.1 + 0.2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: phi_sim.split(X, 1.5), "split_with_num: num must be an integer"),
        (lambda: phi_sim.split(X, 3), "split_with_num: num must divide"),
        (lambda: phi_sim.split(X, [3]), "split: sections must add up"),
        (lambda: phi_sim.split(X, 2, axis=2), "split_with_num: axis must"),
        (lambda: phi_sim.full([2], np.nan, "int32"), "full: value must"),
        (lambda: phi_sim.tile(X, [-1, static.data("r", [], "int32")]), r".*\[-1, \?]"),
    ],
)
def test_errors_name_the_op_and_its_argument(program, call, message):
    with pytest.raises((TypeError, ValueError), match=f"^{message}"):
        call()


def test_variables_do_not_become_arrays(program):
    x = static.data("x", [2])
    with pytest.raises(TypeError, match="has no data until"):
        np.sum(x)
    with pytest.raises(TypeError, match="a list that holds a variable"):
        phi_sim.sum([x, x])
