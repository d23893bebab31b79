import numpy as np
import pytest

import phi_sim
from phi_sim import nested_tensor, static, to_padded_tensor, to_tensor


def test_members_are_copied_and_ragged_on_any_axis():
    first = np.ones((1, 3))
    nested = nested_tensor([first, np.ones((2, 2))])
    first[...] = 0
    assert (nested.is_nested, nested.shape, nested.size) == (True, [2, 2, 3], 7)
    assert nested.unbind()[0].tolist() == [[1, 1, 1]]


def test_python_lists_take_the_dtype_of_the_others():
    assert nested_tensor([[1], [2.5]]).dtype == "float32"
    assert nested_tensor([[1], np.ones(2), [0.1]]).tolist()[2] == [0.1]
    assert nested_tensor([[], [1, 2]]).dtype == "int64"
    assert nested_tensor([[], [1, 2]], "int8").dtype == "int8"


@pytest.mark.parametrize(
    ("members", "error", "message"),
    [
        ([], ValueError, "at least one"),
        ([1.0], ValueError, "rank 1 or more"),
        ([[1], [[1]]], ValueError, "one rank"),
        ([np.ones(1), np.ones(1, "int8")], TypeError, "one dtype"),
        (to_tensor([1]), TypeError, "a list of tensors"),
    ],
)
def test_bad_members_are_refused(members, error, message):
    with pytest.raises(error, match=f"nested_tensor: .*{message}"):
        nested_tensor(members)


def test_the_gradients_of_two_uses_reach_the_members():
    a, b = (to_tensor(v, stop_gradient=False) for v in ([1.0], [2.0, 3.0]))
    nested = nested_tensor([a, b])
    (to_padded_tensor(nested, 0) * to_padded_tensor(nested, 5)).backward()
    assert (a.grad.tolist(), b.grad.tolist()) == ([2], [4, 6])


def test_a_nested_leaf_has_a_nested_gradient():
    nested = nested_tensor([[1.0], [2.0, 3.0]], stop_gradient=False)
    for _ in range(2):
        to_padded_tensor(nested, 0).backward([[1, 2], [3, 4]])
    assert nested.grad.tolist() == [[2], [6, 8]]


def test_a_program_nests_variables(program):
    a = static.data("a", [-1])
    padded = to_padded_tensor(nested_tensor([a, [5.0]]), -1)
    fetches = [padded, *static.gradients(padded * padded, a)]
    out, grad = static.Executor().run(program, {"a": [1.0, 2.0]}, fetches)
    assert padded.shape == [2, -1]
    assert (out.tolist(), grad.tolist()) == ([[1, 2], [5, -1]], [2, 4])


def test_a_program_is_fed_a_nested_tensor():
    nested, program = nested_tensor([[1.0], [2.0, 3.0]]), static.Program()
    with static.program_guard(program):
        padded = phi_sim.to_padded_tensor(static.data("x", [-1, -1], nested=True), 0)
    (out,) = static.Executor().run(program, {"x": nested}, [padded])
    assert out.tolist() == [[1, 0], [2, 3]]
