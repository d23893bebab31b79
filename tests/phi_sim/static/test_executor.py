import numpy as np
import pytest

import phi_sim
from phi_sim import static
from phi_sim.static import data

run = static.Executor().run
X = np.ones((2, 3), "float32")


@pytest.mark.parametrize(
    ("feed", "error", "message"),
    [
        ({}, ValueError, r"missing 'image' \(float32\[-1, 3\]\)"),
        ({"imag": X}, ValueError, "feed 'imag' .* did you mean 'image'"),
        ({"image": X.T}, ValueError, r"'image' has the wrong shape.*float32\[3, 2\]"),
        ({"image": X[0]}, ValueError, "'image' has the wrong shape"),
        ({"image": X.astype("f8")}, TypeError, "'image' has the wrong dtype.*float64"),
        ({"image": [[1j] * 3]}, TypeError, "'image' has the wrong dtype"),
        ({"image": None}, TypeError, "feed 'image' must be a tensor"),
        ([X], TypeError, "feed must map names"),
    ],
)
def test_a_wrong_feed_is_a_clear_error(program, feed, error, message):
    out = data("image", [-1, 3]) + 1
    with pytest.raises(error, match=message):
        run(program, feed, [out])


def test_one_program_takes_many_sizes_and_needs_only_what_is_fetched(program):
    out = phi_sim.tile(data("x", [-1]), 2)
    phi_sim.tile(data("unused", [1]), 2)
    for size in (0, 1, 3):
        assert run(program, {"x": [1] * size}, [out.name])[0].shape == (2 * size,)


def test_results_have_memory_of_their_own(program):
    x, constant = data("x", [2, 3]), phi_sim.reshape([1.0], [1])
    total = x + 1
    fetches = [x, x.reshape([6]), total, total, constant]
    for result in run(program, {"x": X}, fetches):
        assert result.flat[0] != 7
        result[...] = 7
    assert X.max() == 1 and run(program, {}, [constant]) == [1]


def test_in_place_ops_change_the_variable_but_not_the_feed(program):
    x = data("x", [2, 3])
    before = x * 5
    assert x.add_(1).equal_([2.0, 0.0, 2.0]) is x and x.dtype == "float32"
    old, new = run(program, {"x": X}, [before, x])
    assert (old[0].tolist(), new[0].tolist()) == ([5] * 3, [1, 0, 1])
    assert new.dtype == "float32" and X.min() == 1


def test_a_bad_value_at_run_time_names_the_op(program):
    out = phi_sim.tile(X, data("r", [1], "int64"))
    with pytest.raises(ValueError, match=r"tile: repeat_times.*-3"):
        run(program, {"r": [-3]}, [out])


def test_a_variable_that_nothing_writes_is_named(program):
    blank = program.global_block().create_var("blank")
    with pytest.raises(ValueError, match="no op writes variable 'blank'"):
        run(program, {}, [blank])


def test_the_startup_program_is_empty():
    assert run(static.default_startup_program()) == []
