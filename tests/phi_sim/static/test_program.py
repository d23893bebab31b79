import itertools

import numpy as np
import pytest

import phi_sim
from phi_sim import static
from phi_sim.static import data

X = np.arange(6, dtype="float32").reshape(2, 3)


@pytest.mark.parametrize(
    ("shape", "repeats", "expected"),
    [
        ([-1, 3], lambda: [2, 2], [-1, 6]),
        ([2, 3], lambda: [2, data("r", [1], "int32")], [4, -1]),
        ([2, 3], lambda: data("r", [2], "int32"), [-1, -1]),
        ([2, 3], lambda: data("r", [1], "int32"), [2, -1]),
    ],
)
def test_shapes_are_inferred_when_an_op_is_appended(program, shape, repeats, expected):
    assert phi_sim.tile(data("x", shape), repeats()).shape == expected


FORMS = ("RepeatTimes", "repeat_times_tensor", "variable", "ints")


@pytest.mark.parametrize(
    "forms",
    [
        forms
        for count in (1, 2, 3)
        for forms in itertools.combinations(FORMS, count)
        if forms[-2:] != ("variable", "ints")
    ],
    ids="+".join,
)
def test_the_form_of_highest_priority_runs_to_the_third_order(program, forms):
    block, x, feed = program.global_block(), data("x", [2, 3]), {"x": X}

    def fed(name, value):
        feed[name] = np.array(value, "int32")
        return data(name, np.shape(value), "int32")

    inputs, attrs = {"X": x}, {}
    for form in forms:
        repeats = [2, 2 + FORMS.index(form)]
        if form == "repeat_times_tensor":
            inputs[form] = [fed(f"r{i}", [n]) for i, n in enumerate(repeats)]
        elif form == "RepeatTimes":
            inputs[form] = fed(form, repeats)
        else:
            attrs["repeat_times"] = repeats if form == "ints" else fed(form, repeats)
    out = block.create_var(name="out")
    block.append_op(type="tile", inputs=inputs, outputs={"Out": out}, attrs=attrs)
    grads = [out * out * out]
    for _ in range(3):
        grads += static.gradients(grads[-1], x)

    tiled, *found = static.Executor().run(program, feed, [out, *grads[1:]])
    columns = 2 + FORMS.index(forms[0])
    np.testing.assert_array_equal(tiled, np.tile(X, [2, columns]))
    assert out.meta.admits(tiled.shape)
    np.testing.assert_array_equal(
        found, 2 * columns * np.array([3 * X**2, 6 * X, 6 + 0 * X])
    )


def test_an_op_shows_its_slots(program):
    phi_sim.tile(data("x", [2]), [2, data("r", [], "int64")])
    (op,) = program.global_block().ops
    assert op.desc == phi_sim.OpDesc(
        "tile",
        {"X": ["x"], "repeat_times_tensor": ["constant_0", "r"]},
        {"Out": ["tile_0.tmp_0"]},
        {"repeat_times": [2, -1]},
    )


def test_a_program_prints_one_line_for_each_op(program):
    x = data("x", [-1, 3], stop_gradient=False)
    static.append_backward(phi_sim.tile(x, [2, data("r", [], "int32")]).sum())
    repeats = "repeat_times_tensor=[constant_0, r], repeat_times=[2, -1]"
    assert str(program).splitlines() == [
        "program {",
        "  x: float32[-1, 3] = data()",
        "  r: int32[] = data()",
        "  constant_0: int64[] = constant(2)",
        f"  tile_0.tmp_0: float32[-1, -1] = tile(X=x, {repeats})",
        "  sum_0.tmp_0: float32[] ="
        " sum(X=tile_0.tmp_0, axis=[], dtype=None, keepdim=False)",
        "  sum_0.tmp_0@GRAD: float32[] = _fill_like(X=sum_0.tmp_0, value=1)",
        "  tile_0.tmp_0@GRAD: float32[-1, -1] ="
        " sum_grad(X=tile_0.tmp_0, Out@GRAD=sum_0.tmp_0@GRAD, axis=[], keepdim=False)",
        "  x@GRAD: float32[-1, 3] ="
        f" tile_grad(X=x, Out@GRAD=tile_0.tmp_0@GRAD, {repeats})",
        "}",
    ]


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"type": "tyle"}, ValueError, "did you mean 'tile'"),
        ({"inputs": {}}, ValueError, "tile: input x needs a tensor"),
        ({"inputs": {"X": ["x", "x"]}}, ValueError, "takes one tensor; got 2"),
        ({"inputs": {"X": "y"}}, ValueError, "no variable 'y'"),
        ({"inputs": {"X": "x", "RepeatTimes": "x"}}, TypeError, "must hold integers"),
        ({"outputs": {"out": "y"}}, ValueError, "no output 'out'"),
        ({"outputs": {"Out": ["y", "z"]}}, ValueError, "has 1 results; got 2"),
        ({"attrs": {"repeat_time": [1]}}, ValueError, "did you mean 'repeat_times'"),
        ({"attrs": {"repeat_times": [1.5]}}, TypeError, "must be integers"),
        ({"attrs": {"repeat_times": [-1]}}, ValueError, "repeat_times"),
        ({"type": "cast"}, ValueError, "dtype has no default"),
    ],
)
def test_a_wrong_op_is_refused_and_leaves_no_trace(program, change, error, message):
    data("x", [2])
    before = str(program), list(program.global_block().vars)
    op = {"type": "tile", "inputs": {"X": "x"}, "outputs": {"Out": "y"}} | change
    with pytest.raises(error, match=message):
        program.global_block().append_op(**op)
    assert (str(program), list(program.global_block().vars)) == before


def test_only_support_tensor_attributes_hold_variables(program):
    x = data("x", [])
    with pytest.raises(TypeError, match=r"support_tensor.*ScaleTensor"):
        program.global_block().append_op("scale", {"X": x}, attrs={"scale": x})


def test_a_variable_belongs_to_one_program(program):
    x = data("x", [1])
    with (
        static.program_guard(static.Program()),
        pytest.raises(ValueError, match="'x' belongs to another program"),
    ):
        phi_sim.tile(x, 2)


def test_a_variable_finds_its_program_outside_a_guard():
    program = static.Program()
    x = program.global_block().create_var("x", [1])
    (out,) = static.Executor().run(program, {"x": [1]}, [phi_sim.tile(x, 2) + 1])
    assert out.tolist() == [2, 2]


def test_data_is_declared_once_and_has_no_value(program):
    x = data("x", [None, 2])
    with pytest.raises(ValueError, match="already has a variable 'x'"):
        data("x", [1])
    with pytest.raises(ValueError, match="the shape of 'y'"):
        data("y", [-2])
    with pytest.raises(TypeError, match="'x' has no data"):
        bool(x)


def test_a_view_is_out_of_date_after_a_write_to_its_base(program):
    x = data("x", [2])
    view = x.reshape([1, 2])
    x.add_(1)
    with pytest.raises(ValueError, match="out of date"):
        view.sum()
