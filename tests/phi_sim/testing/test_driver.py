"""The checks pass on sound ops, and each catches the fault that is planted for it."""

import itertools
import sys
import traceback

import numpy as np
import pytest

import phi_sim
from phi_sim import TensorMeta, register_infer_meta, register_kernel
from phi_sim.framework import KernelSignature
from phi_sim.testing import CHECKS, assert_op, check_op, check_ops, register_samples
from tests.support.projects import edit, generate

pytestmark = pytest.mark.usefixtures("scratch_tables")

OPS = """
- op : affine
  args : (Tensor x, Scalar scale = 1.0, Scalar bias = 0.0)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : affine}
  backward : affine_grad
- backward_op : affine_grad
  forward : affine (Tensor x, Scalar scale = 1.0, Scalar bias = 0.0) -> Tensor(out)
  args : (Tensor out_grad, Scalar scale = 1.0)
  output : Tensor(x_grad)
  invoke : affine(out_grad, scale, 0.0)

- op : cube
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta}
  kernel : {func : cube}
  backward : cube_grad
- backward_op : cube_grad
  forward : cube (Tensor x) -> Tensor(out)
  args : (Tensor x, Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : cube_grad}
  backward : cube_double_grad
- backward_op : cube_double_grad
  forward : cube_grad (Tensor x, Tensor grad_out) -> Tensor(grad_x)
  args : (Tensor x, Tensor grad_out, Tensor grad_x_grad)
  output : Tensor(x_grad), Tensor(grad_out_grad)
  infer_meta : {func : GeneralBinaryGradInferMeta, param : [x, grad_out]}
  kernel : {func : cube_double_grad}

- op : stutter
  args : (Tensor x, Scalar(int) copies)
  output : Tensor(out)
  infer_meta : {func : StutterInferMeta}
  kernel : {func : stutter}
  backward : stutter_grad
- backward_op : stutter_grad
  forward : stutter (Tensor x, Scalar(int) copies) -> Tensor(out)
  args : (Tensor x, Tensor out_grad, Scalar(int) copies)
  output : Tensor(x_grad)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : stutter_grad}
  no_need_buffer : x
"""
COMPAT = "[{op : stutter, manual_signature : [stutter]}]"
X = np.array([0.5, -1.0, 2.0])
SAMPLES = {
    "affine": [{"x": X, "scale": 2.0, "bias": 5.0}],
    "cube": [{"x": X}, {"x": np.linspace(1, 2, 40)}],
    "stutter": [{"x": X, "copies": 2}],
}
DTYPES = ["float32", "float64", "complex128"]


def stutter_meta(x, copies):
    size = -1 if -1 in (x.shape[0], copies) else x.shape[0] * copies
    return TensorMeta((size,), x.dtype)


def stutter_signature(ctx):
    copies = ctx.first_given("CopiesTensor", otherwise="copies")
    return KernelSignature("stutter", ["x"], [copies], ["out"])


def cube_double_grad(x, grad_out, grad_x_grad, factor=6):
    return (
        factor * x.conj() * grad_out * grad_x_grad.conj(),
        3 * x**2 * grad_x_grad,
    )


SOUND = {
    "affine": lambda x, scale, bias: scale * x + bias,
    "cube": lambda x: x**3,
    "cube_grad": lambda x, out_grad: 3 * x.conj() ** 2 * out_grad,
    "cube_double_grad": cube_double_grad,
    "stutter": lambda x, copies: x.repeat(copies),
    "stutter_grad": lambda x, out_grad, copies: out_grad.reshape(-1, copies).sum(1),
    "meta": stutter_meta,
    "signature": stutter_signature,
}


def register(**faults):
    """Register the sound functions, but for those in `faults`; None leaves one out."""
    decorators = {
        "meta": register_infer_meta("StutterInferMeta"),
        "signature": phi_sim.register_signature("stutter"),
    }
    for name, function in (SOUND | faults).items():
        if function is not None:
            (decorators.get(name) or register_kernel(name, DTYPES))(function)


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    return phi_sim.load_ops(generate(tmp_path_factory.mktemp("spec"), OPS, COMPAT))


@pytest.mark.parametrize("op", ["concat", "full", "to_padded_tensor"])
def test_built_in_ops_with_lists_no_inputs_or_nested_ones_pass(op):
    assert_op(op)  # CI runs `opgen test` on them all


@pytest.mark.parametrize(("op", "order"), [("affine", 3), ("cube", 2), ("stutter", 1)])
def test_sound_ops_pass_to_their_declared_order(registry, op, order):
    register()
    with phi_sim.no_grad():
        report = check_op(registry[op], SAMPLES[op])
    assert report.passed and report.order == order, report


def overwriting(x):
    out = x**3
    x += 1
    return out


_buffers = {}


def reusing(x):
    out = _buffers.setdefault((x.shape, x.dtype), np.empty_like(x))
    return np.power(x, 3, out=out)


def careless_meta(x, copies):
    return TensorMeta((x.shape[0] * copies,), x.dtype)


def refusing_meta(x, copies):
    if x.dtype == "float32":
        raise TypeError("no")
    return stutter_meta(x, copies)


def stumbling_meta(x, copies):
    return {"float64": stutter_meta}[x.dtype.name](x, copies)


def guessing_meta(x, copies):
    return stutter_meta(x, 1 if copies is phi_sim.UNKNOWN else copies)


_calls = itertools.count()


def drifting(x):
    return x**3 + next(_calls)


def wrong_in_a_program(x):
    frames = traceback.walk_stack(None)
    return x**3 + any("/static/" in frame.f_code.co_filename for frame, _ in frames)


def lazy_double_grad(x, grad_out, grad_x_grad, *, wanted):
    x_grad, grad_out_grad = cube_double_grad(x, grad_out, grad_x_grad)
    return x_grad, grad_out_grad * wanted[0]


FAULTS = [
    ("runs", "cube", {"cube": lambda x: sys.exit(0)}, "SystemExit: 0"),
    ("samples", "stutter", {"meta": lambda x, copies: sys.exit(0)}, "SystemExit: 0"),
    ("strides", "cube", {"cube": lambda x: x.view("u1").view(x.dtype) ** 3}, "gaps"),
    ("subsets", "cube", {"cube_double_grad": lazy_double_grad}, "out_grad alone"),
    (
        "dtypes",
        "cube",
        {"cube": lambda x: x**3 * (1.01 if x.itemsize == 4 else 1)},
        "against float64, out has",
    ),
    ("implementation", "cube", {"cube_grad": None}, "kernel 'cube_grad' is missing"),
    ("implementation", "stutter", {"meta": None}, "'StutterInferMeta' is missing"),
    ("implementation", "stutter", {"signature": None}, "signature is missing"),
    ("implementation", "affine", {"affine": lambda x, scale: x}, "too many"),
    ("implementation", "stutter", {"meta": lambda x: x}, "lists (x, copies)"),
    (
        "implementation",
        "affine",
        {"affine": lambda x, bias, scale: x},
        "bias would be given scale",
    ),
    (
        "implementation",
        "stutter",
        {"signature": lambda c: KernelSignature("stutter", ["x"], ["copies"], ["out"])},
        "the YAML lists (x, CopiesTensor)",
    ),
    ("runs", "cube", {"cube": lambda x: x[99]}, "IndexError"),
    ("runs", "stutter", {"meta": refusing_meta}, "accepts no sample in float32"),
    ("runs", "stutter", {"meta": stumbling_meta}, "KeyError"),
    ("infer-meta", "cube", {"cube": lambda x: x[1:] ** 3}, "returned float64[2]"),
    ("infer-meta", "cube", {"cube": lambda x: x**3 * np.ones(1)}, "inferred float32"),
    ("infer-meta", "cube", {"cube_grad": lambda x, g: g[:1] * 1}, "FAILED cube_grad"),
    ("infer-meta", "stutter", {"meta": careless_meta}, "gives float64[-2]"),
    (
        "no-need-buffer",
        "stutter",
        {"stutter_grad": lambda x, g, n: np.zeros_like(x) + g.reshape(-1, n).sum(1)},
        "reads the data of x",
    ),
    ("inputs-unchanged", "cube", {"cube": overwriting}, "changed x, which now has 1.5"),
    ("aliasing", "affine", {"affine": lambda x, s, b: x[:]}, "shares memory with x"),
    ("aliasing", "cube", {"cube": reusing}, "an earlier call"),
    ("repeatable", "cube", {"cube": drifting}, "in a second call, out has"),
    ("front-ends", "cube", {"cube": wrong_in_a_program}, "static: out has"),
    (
        "forms",
        "stutter",
        {"meta": guessing_meta},
        "static, with copies in CopiesTensor",
    ),
    ("gradients", "cube", {"cube_grad": lambda x, g: 3.001 * x**2 * g}, "order 1"),
    ("gradients", "cube", {"cube_grad": lambda x, g: 3 * x**2 * g}, "x=complex128"),
    ("gradients", "cube", {"cube_grad": lambda x, g: g * np.nan}, "nan"),
    (
        "gradients",
        "cube",
        {"cube_double_grad": lambda *args: cube_double_grad(*args, factor=3)},
        "order 2 for x",
    ),
    (
        "gradients",
        "cube",
        {"cube_double_grad": lambda x, g, h: cube_double_grad(x, g, abs(h) + 0 * h)},
        "order 2",
    ),
    (
        "gradients",
        "cube",
        {"cube_double_grad": lambda *args: (cube_double_grad(*args)[0], args[2] * 1)},
        "order 2 for out_grad",
    ),
    (
        "aliasing",
        "affine",
        {"affine": lambda x, s, b: x if (s, b) == (1, 0) else s * x + b},
        "with scale=1.0, bias=0.0",
    ),
    (
        "gradients",
        "cube",
        {"cube_grad": lambda x, g: SOUND["cube_grad"](x, g) * (x.itemsize > 4)},
        "against float64",
    ),
]


@pytest.mark.parametrize(("check", "op", "faults", "message"), FAULTS)
def test_a_planted_fault_is_caught(registry, check, op, faults, message):
    register(**faults)
    report = check_op(registry[op], SAMPLES[op])
    assert not report.passed
    assert report.failures[0].check == check, report
    assert message in str(report.failures[0])


def test_every_check_has_a_planted_fault():
    elsewhere = {"backends", "reference"}  # which have test files of their own
    elsewhere |= {"grad-dtypes", "in-place", "numpy-kernel"}  # which need Paddle
    elsewhere |= {"invalid-input"}  # which needs a process to crash
    assert {fault[0] for fault in FAULTS} | elsewhere == set(CHECKS)


@pytest.mark.parametrize("lacking", ["cube_grad", "cube_double_grad"])
def test_a_grad_kernel_needs_each_float_dtype_of_the_forward_one(registry, lacking):
    register(**{lacking: None})
    register_kernel(lacking, ["float64", "complex128"])(SOUND[lacking])
    (failure,) = check_op(registry["cube"], SAMPLES["cube"]).failures
    assert (failure.op, failure.check) == (lacking, "runs")
    assert "is missing for (cpu, any, float32)" in failure.difference


def test_paddles_bias_tensor_fault_is_caught(tmp_path):
    package = generate(tmp_path, OPS, COMPAT)
    passed_on = 'grad_op.set_input("ScaleTensor", self.input("ScaleTensor"))'
    too_much = passed_on.replace("Scale", "Bias")
    edit(package / "affine_op.py", passed_on, f"{passed_on}; {too_much}")
    register()
    (failure,) = check_op(
        phi_sim.load_ops(package)["affine"], SAMPLES["affine"]
    ).failures
    assert (failure.op, failure.check) == ("affine", "forms")
    assert "bias in BiasTensor: the gradient of order 1 for x" in failure.difference
    assert failure.input == "x=float64[3] [ 0.5, -1. , 2. ]; scale=2.0; bias=5.0"


@pytest.mark.parametrize(
    ("name", "kernel", "check"),
    [
        ("cube", lambda x: x * x * x, None),
        ("cube", lambda x: x**3 + 0.01, "backends"),
        ("cube_grad", lambda x, g: g * 1, "backends"),
        ("cube", overwriting, "inputs-unchanged"),
        ("cube", lambda x: x[99], "runs"),
    ],
)
def test_other_back_ends_are_compared_with_the_cpu(registry, name, kernel, check):
    register()
    register_kernel(name, ["float32"], backend="npu")(kernel)
    failures = check_op(registry["cube"], SAMPLES["cube"]).failures
    assert [(f.op, f.check, f.difference[:7]) for f in failures] == (
        [(name, check, "on npu:")] if check else []
    )


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        ({"x": X, "copy": 2}, "did you mean 'copies'"),
        ({"x": X}, "copies has no default"),
        ([X], "must be a dict"),
    ],
)
def test_a_wrong_sample_is_a_failure(registry, sample, message):
    register()
    (failure,) = check_op(registry["stutter"], [sample]).failures
    assert failure.check == "samples" and message in failure.difference


def test_an_op_without_samples_is_never_passed(registry):
    register()
    register_samples("cube")(lambda: SAMPLES["cube"][:1])
    verdicts = {report.op: report.passed for report in check_ops(registry)}
    assert verdicts == {"affine": False, "cube": True, "stutter": False}
    with pytest.raises(AssertionError, match="UNTESTED affine: no samples"):
        assert_op(registry["affine"])
