"""The values of built ops, in each way that Paddle can run them."""

import numpy as np
import pytest

from tests.support.extensions import (
    MODES,
    assert_close,
    converted,
    needs_paddle,
    predictor,
    run,
    tensor,
)

paddle = pytest.importorskip("paddle")
pytestmark = [needs_paddle, pytest.mark.filterwarnings("ignore:Tensor do not have")]

X = np.array([[0.5, -1.0, 2.0], [1.5, 0.25, -0.75]])
W = X[::-1] + 3


def echoed(ops, mode, **attributes):
    (codes,) = run(mode, lambda x: ops.echo(x, **attributes), X)
    return bytes(codes).decode().rstrip().split("|")


@pytest.mark.parametrize("mode", MODES)
def test_every_attribute_type_reaches_the_kernel_exactly(ops, mode):
    assert echoed(ops, mode) == [
        *("1", "-3", "1099511627776", "0.5", "0.10000000000000001", 'a "b"', "int64:2"),
        *("int16", "NHWC", "Place(cpu)", "1;2;", "1;0;", "1;", "", "0.25;"),
        *("1e-300;", "c;d;", "int64:1;float64:2.5;"),
    ]
    given = {
        "flag": False,
        "small": np.int32(7),
        "large": -(2**63),
        "single": 2,
        "lambda_": float("-inf"),
        "text": "é",
        "number": 2**62 + 1,
        "sizes": np.array([2**40]),
        "dtype": paddle.bfloat16,
        "layout": "NCDHW",
        "place": "gpu:1",
        "flags": [False],
        "smalls": [],
        "larges": [2**53 + 1],
        "singles": (1, 0.5),
        "doubles": [1 / 3],
        "texts": [""],
        "numbers": [True],
    }
    assert echoed(ops, mode, **given) == [
        *("0", "7", str(-(2**63)), "2", "-inf", "é", f"int64:{2**62 + 1}"),
        *("bfloat16", "NCDHW", "Place(gpu:1)", f"{2**40};", "0;", "", f"{2**53 + 1};"),
        *("1;0.5;", "0.33333333333333331;", ";", "bool:1;"),
    ]
    assert echoed(ops, mode, number=1 - 0.5j)[6] == "complex128:1,-0.5"


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "repeat_times",
    [lambda n: [2, 1, 3], lambda n: n, lambda n: [n[0], 1, n[2:].astype("int32")]],
    ids=["list", "tensor", "mixed"],
)
def test_tile_on_paddles_kernels_equals_paddles(ops, mode, repeat_times):
    found = run(mode, lambda x, n: ops.tile(x, repeat_times(n)), X, np.array([2, 1, 3]))
    assert_close(found, [paddle.tile(tensor(X), [2, 1, 3])])


@pytest.mark.parametrize("mode", MODES)
def test_optional_inputs_lists_and_several_outputs(ops, mode):
    def given(x, w, gain):
        return ops.blend(x, w, (x, w), gain=gain)

    found = run(mode, given, X, W, np.array([2.0]))
    assert_close(found, [2 * X * W + X + 2 * W, X * X, X / 2, np.array(2), X])

    def absent(x):
        outputs = ops.blend(x, terms=[])
        assert outputs[4] is None
        return outputs[:4]

    assert_close(run(mode, absent, X), [X, X * X, X / 2, np.array(0)])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("x", [np.array(3.0), np.zeros((0, 3))], ids=["0-d", "empty"])
def test_tensors_without_axes_or_elements(ops, mode, x):
    assert_close(run(mode, lambda x: ops.blend(x, x)[:2], x), [x * x, x * x])


@pytest.mark.parametrize("mode", MODES)
def test_an_op_that_invokes_and_one_without_inputs(ops, mode):
    found = run(mode, lambda x: (ops.negate(x), ops.full([2], 7, np.int8)), X)
    assert_close(found, [-X, np.array([7, 7], "int8")])


@pytest.mark.parametrize("mode", MODES)
def test_own_functions_win_over_paddles_but_leave_those_alone(ops, mode):
    found = run(mode, lambda x: (ops.sign(x) + x, paddle.sign(x)), X)
    assert_close(found, [1.5 * X, np.sign(X)])


def test_a_program_knows_what_infer_meta_can(ops):
    with (
        paddle.pir_utils.IrGuard(),
        paddle.static.program_guard(paddle.static.Program()),
    ):
        x = paddle.static.data("x", [-1, 3], "float64")
        n = paddle.static.data("n", [], "int64")
        assert ops.tile(x, [2, 2]).shape == [-1, 6]
        assert ops.tile(x, [2, n]).shape == [-1, -1]
        assert ops.blend(x)[3].dtype.name == "INT64"
        with pytest.raises(ValueError, match="weight's dtype differs"):
            ops.blend(x, x.astype("float32"))


def test_sizes_may_change_between_calls_of_a_converted_function(ops):
    function = paddle.jit.to_static(lambda x, n: ops.tile(ops.tanh(x), [n, x.shape[0]]))
    for size in (1, 2, 3, 4):
        x = np.arange(float(size))
        assert_close([function(tensor(x), size)], [np.tile(np.tanh(x), [size, size])])


def test_in_place_reuses_the_memory(ops):
    x = tensor(X)
    address, version = x.data_ptr(), x.inplace_version
    assert ops.scale_(x, 2, 1) is x
    assert (x.data_ptr(), x.inplace_version) == (address, version + 1)
    assert_close([x], [2 * X + 1])


def test_in_place_writes_through_a_strided_view(ops):
    x = tensor(X)
    ops.scale_(x[:, 1], 0)
    assert_close([x], [X * [1, 0, 1]])


@pytest.mark.parametrize("mode", MODES)
def test_in_place_is_seen_by_what_follows_and_not_by_what_went_before(ops, mode):
    def function(x):
        y = x + 1
        before = y * 3
        ops.scale_(y, 2)
        return before, y + 1

    assert_close(run(mode, function, X), [3 * (X + 1), 2 * (X + 1) + 1])


def test_a_converted_function_reads_and_writes_eager_state(ops):
    state = tensor(X)
    step = converted("ast", lambda x: ops.scale_(state, 2) + x)
    for count in (1, 2):
        assert_close([step(tensor(W)), state], [2**count * X + W, 2**count * X])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda o, x: o.exp([1.0]), TypeError, r"exp: x must be a tensor, not \[1"),
        (lambda o, x: o.blend(None), TypeError, "blend: x must be a tensor, not None"),
        (lambda o, x: o.concat(x), TypeError, "x must be one or more tensors"),
        (lambda o, x: o.concat([]), TypeError, "x must be one or more tensors"),
        (
            lambda o, x: o.concat([x, None]),
            TypeError,
            r"x\[1\] must be a tensor, not N",
        ),
        (lambda o, x: o.scale(x, "2"), TypeError, "scale: scale must be a number"),
        (lambda o, x: o.scale(x, x), TypeError, r"float64 tensor of shape \[2, 3\]"),
        (lambda o, x: o.tile(x, [1.5]), TypeError, "repeat_times must be ints"),
        (lambda o, x: o.echo(x, small=2**31), ValueError, "does not fit in 32 bits"),
        (lambda o, x: o.echo(x, flag="no"), TypeError, "flag must be True or False"),
        (lambda o, x: o.echo(x, texts="ab"), TypeError, "must be a list of strings"),
        (lambda o, x: o.echo(x, dtype="flaot"), TypeError, "dtype must be a dtype"),
        (
            lambda o, x: o.sign(x.astype("int32")),
            RuntimeError,
            "`sign` is not registered for int32 .* it has: float32, float64",
        ),
        (lambda o, x: o.sign(x.to_sparse_coo(2)), ValueError, "^sign: .* only dense"),
        (
            lambda o, x: o.write_row(x, x[0].astype("float32"), 0),
            ValueError,
            "^write_row: .* type of data",
        ),
    ],
)
def test_a_bad_argument_is_named(ops, call, error, message):
    with pytest.raises(error, match=message):
        call(ops, tensor(X))


def test_a_saved_model_is_loaded_trained_and_served(ops, tmp_path):
    class Model(paddle.nn.Layer):
        def __init__(self):
            super().__init__()
            self.gain = self.create_parameter([], dtype="float64")
            self.gain.set_value(np.array(2.0))

        def forward(self, x):
            out, square, *_ = ops.blend(x * self.gain, terms=[x], gain=float("1e-3"))
            joined = ops.concat([out, ops.scale_(square + 1, 1 / 3)], 1)
            return ops.tile(joined, [paddle.shape(x)[0], 1])

    path, model = str(tmp_path / "model"), Model()
    paddle.jit.save(model, path, [paddle.static.InputSpec([None, 3], "float64")])
    expected = model(tensor(X))
    expected.sum().backward()

    loaded = paddle.jit.load(path)
    loaded.train()
    found = loaded(tensor(X))
    found.sum().backward()
    assert_close([found, loaded.parameters()[0].grad], [expected, model.gain.grad])

    assert_close(predictor(path).run([tensor(X)]), [expected])


@pytest.mark.parametrize("mode", MODES)
def test_a_dtype_that_has_only_a_strided_kernel(ops, mode):
    def function(x):
        return ops.diagonal(x.astype("bfloat16"), 1).astype("float64")

    assert_close(run(mode, function, X), [np.diagonal(X, 1)])


@pytest.mark.parametrize("mode", MODES)
def test_a_strided_kernel_comes_before_a_dense_one(ops, mode):
    assert_close(run(mode, lambda x: ops.view_shape(x, [3, 2]), X), [X.reshape(3, 2)])


def test_a_program_refuses_a_strided_kernel_that_contradicts_infer_meta(ops):
    def function(x):
        return ops.tensor_unfold(x, 1, 2, 1)

    assert_close(run("eager", function, X), [np.stack([X[:, :2], X[:, 1:]], 1)])
    with pytest.raises(NotImplementedError, match=r"gives float64 \[2, 2, 2\], but"):
        run("ast", function, X)


def test_a_list_result_is_annotated_as_a_list(ops):
    returned = ops.count_.__annotations__["return"]
    assert returned == tuple[list[paddle.Tensor], list[paddle.Tensor] | None]


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
def test_the_predictor_undoes_onednns_layout(ops, layout, tmp_path):
    class Halve(paddle.nn.Layer):
        def forward(self, x):
            return ops.sign(x)

    convolve = paddle.nn.Conv2D(16, 32, 3, data_format=layout)
    model = paddle.nn.Sequential(convolve, Halve())
    x = paddle.rand([2, 16, 16, 16])
    paddle.jit.save(model, str(tmp_path / "model"), [x])
    (found,) = predictor(tmp_path / "model").run([x])
    np.testing.assert_allclose(found.numpy(), convolve(x).numpy() / 2, atol=1e-5)
