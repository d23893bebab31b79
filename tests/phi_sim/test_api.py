import numpy as np
import pytest

import phi_sim
from phi_sim import static, to_tensor
from tests.support.projects import python

X = np.arange(6).reshape(2, 3)


def test_every_generated_function_is_exported():
    assert set(phi_sim._generated.__all__) < set(phi_sim.__all__)
    assert all(hasattr(phi_sim, name) for name in phi_sim.__all__)


def test_the_runtime_imports_nothing_of_the_generator(tmp_path):
    code = "import sys, phi_sim.testing; print(*sys.modules)"
    loaded = set(python("-c", code, cwd=tmp_path).stdout.split())
    assert not loaded & {"yaml", "jinja2", "black", "generator", "generated"}


def test_paddles_keywords():
    assert phi_sim.sum(X, axis=None, keepdim=True, name="n").tolist() == [[15]]
    assert phi_sim.scale(X, scale=2, bias=1, act=None).tolist()[0] == [1, 3, 5]
    assert phi_sim.full(shape=[1], fill_value=2).dtype == "float32"
    assert phi_sim.full([1], True).dtype == "bool"
    with pytest.raises(ValueError, match=r"scale: act .* got 'relu'"):
        phi_sim.scale(X, act="relu")


@pytest.mark.parametrize(("parts", "widths"), [(3, [1, 1, 1]), ([1, -1], [1, 2])])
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
