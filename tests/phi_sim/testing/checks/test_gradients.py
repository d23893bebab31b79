"""Awkward but right gradients pass in any dtype, and wrong ones of each kind fail."""

import math

import numpy as np
import pytest
from numpy import cos, exp, log, sin, sqrt, tanh, where

from phi_sim.testing import register_samples, register_tolerance
from phi_sim.testing.derived import sizes

X = np.linspace(-1, 1.5, 6).reshape(2, 3)
POSITIVE = np.linspace(0.5, 3, 6)
LONG = np.linspace(-3, 3, 1000)
erf = np.vectorize(math.erf, otypes=[float])


def softmax(x):
    powers = exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def softmax_grad(x, g):
    return softmax(x) * (g - (g * softmax(x)).sum(-1, keepdims=True))


def normalize_grad(x, g):
    y = (x - x.mean()) / x.std()
    return (g - g.mean() - y * (g * y).mean()) / x.std()


def checked_log(x):
    if (x <= 0).any():
        raise ValueError("x must be positive")
    return log(x)


def sort_grad(x, g):
    return g[np.argsort(np.argsort(x, kind="stable"))]


RIGHT = {
    "log near its pole": (lambda x: log(x), lambda x, g: g / x, [1e-3, 1e-7, 2.0]),
    "log at all scales": (lambda x: log(x), lambda x, g: g / x, np.logspace(-30, 30, 7)),
    "log that refuses": (checked_log, lambda x, g: g / x, POSITIVE),
    "log outside its domain": (lambda x: log(x), lambda x, g: g / x, X),
    "high frequency": (lambda x: sin(440 * x), lambda x, g: 440 * g * cos(440 * x), X),
    "far out": (lambda x: sin(x), lambda x, g: g * cos(x), [1000.0, 1e4, -999.5]),
    "tiny outputs": (lambda x: 1e-20 * sin(x), lambda x, g: 1e-20 * g * cos(x), X),
    "huge outputs": (lambda x: 1e20 * sin(x), lambda x, g: 1e20 * g * cos(x), X),
    "tiny inputs": (lambda x: exp(x), lambda x, g: g * exp(x), [1e-12, -1e-20, 0.0]),
    "huge offset": (lambda x: 1e6 + sin(x), lambda x, g: g * cos(x), X),
    "steep": (lambda x: exp(x), lambda x, g: g * exp(x), [-80.0, 0.0, 80.0]),
    "pole": (lambda x: 1 / (x - 1), lambda x, g: -g / (x - 1) ** 2, [1.001, 0.5, 3]),
    "tan": (lambda x: np.tan(x), lambda x, g: g / cos(x) ** 2, [1.57, -1.5, 0.3]),
    "edge": (lambda x: sqrt(x), lambda x, g: g / 2 / sqrt(x), [0.0, 1e-8, 4.0]),
    "arcsin": (lambda x: np.arcsin(x), lambda x, g: g / sqrt(1 - x * x), [0.9999, 0.2]),
    "relu": (lambda x: np.maximum(x, 0), lambda x, g: g * (x > 0), [-1, 0, 1e-9, 2.0]),
    "abs": (lambda x: abs(x), lambda x, g: g * np.sign(x), np.round(LONG)),
    "clip": (lambda x: x.clip(-1, 1), lambda x, g: g * (abs(x) < 1), X),
    "floor": (lambda x: np.floor(x), lambda x, g: 0 * g, X),
    "sawtooth": (lambda x: x % 0.5, lambda x, g: g, [0.5, 0.7, -0.2]),
    "cusp": (lambda x: abs(x) ** 1.5, lambda x, g: g * 1.5 * np.sign(x) * abs(x) ** 0.5, X),
    "cbrt": (lambda x: np.cbrt(x), lambda x, g: g / 3 / np.cbrt(x) ** 2, X),
    "saturated": (lambda x: tanh(x), lambda x, g: g * (1 - tanh(x) ** 2), [4, 8, 15.0]),
    "cancelling": (lambda x: 1 - cos(x), lambda x, g: g * sin(x), [1e-4, 1e-3, 0.1]),
    "absorbing": (lambda x: log(1 + exp(x)), lambda x, g: g / (1 + exp(-x)), [-40, -20, 1.0]),
    "gelu's tail": (
        lambda x: x * (1 + erf(x / 2**0.5)) / 2,
        lambda x, g: g
        * ((1 + erf(x / 2**0.5)) / 2 + x * exp(-x * x / 2) / (2 * np.pi) ** 0.5),
        [-8.2, -7.0, -5.0, 1.0],
    ),
    "single inside": (lambda x: sin(x.astype("f4")), lambda x, g: g * cos(x), X),
    "softmax": (softmax, softmax_grad, 10 * X),
    "normalize": (lambda x: (x - x.mean()) / x.std(), normalize_grad, 100 + 4 * POSITIVE),
    "cumsum": (lambda x: x.cumsum(), lambda x, g: g[::-1].cumsum()[::-1], POSITIVE),
    "sort": (lambda x: np.sort(x), sort_grad, [3.0, 1.0, 1.0, 2.0]),
    "log with a floor": (lambda x: log(x.clip(1e-12)), lambda x, g: g / x, POSITIVE),
    "product": (lambda x: x.prod() + 0 * x, lambda x, g: g.sum() * x.prod() / x, POSITIVE),
    "integers given": (lambda x: x * x, lambda x, g: 2 * x * g, [1, 2, 3]),
}  # fmt: skip


@pytest.mark.parametrize("dtypes", ["float64 float32 float16 bfloat16", "float32"])
@pytest.mark.parametrize("name", RIGHT)
def test_a_right_op_passes(check_unary, monkeypatch, name, dtypes):
    # Large inputs that differences cannot decide are slow.
    monkeypatch.setattr(sizes, "SIZES", sizes.SIZES[: 1 if dtypes == "float32" else 2])
    forward, grad, x = RIGHT[name]
    report = check_unary(forward, grad, [x], forward, dtypes.split())
    assert report.passed and report.order == 1, report


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_a_kernel_with_16_bits_alone_passes(check_unary, dtype):
    report = check_unary(lambda x: sin(x), lambda x, g: g * cos(x), [X], None, [dtype])
    assert report.passed, report


WRONG = {
    "abs of out_grad": (lambda x, g: abs(g) * cos(x), X),
    "abs of one out_grad": (lambda x, g: abs(g) * cos(x), 0.5),
    "positive out_grad": (lambda x, g: np.maximum(g, 0) * cos(x), X),
    "negative out_grad": (lambda x, g: np.minimum(g, 0) * cos(x), 0.5),
    "clipped out_grad": (lambda x, g: g.clip(-5, 5) * cos(x), X),
    "small out_grad": (lambda x, g: g * cos(x) * (abs(g) > 1e-4), X),
    "half a percent": (lambda x, g: 1.005 * g * cos(x), X),
    "in float32": (lambda x, g: g * cos(x) * (1.005 if x.itemsize == 4 else 1), X),
    "negative inputs": (lambda x, g: g * cos(x) * np.sign(x), POSITIVE),
    "mixed signs": (lambda x, g: g * cos(x) * (1 + (x.min() < 0 < x.max())), POSITIVE),
    "one element": (lambda x, g: g * cos(x) * (np.arange(x.size) != 777), LONG),
    "past 256": (lambda x, g: g * cos(x) * (np.arange(x.size) < 256), POSITIVE),
    "past 65536": (lambda x, g: g * cos(x) * (np.arange(x.size) < 65536), POSITIVE),
    "a flag": (lambda x, g, flag: g * cos(x) * (1 + flag), X),
    "a default": (lambda x, g, a: g * cos(x) * (a != 1), {"x": X, "a": 2.0}),
    "NaN": (lambda x, g: where(x == 0, np.nan, g * cos(x)), X),
    "infinity": (lambda x, g: where(x == 0, np.inf, g * cos(x)), X),
    "reversed": (lambda x, g: g[::-1] * cos(x), POSITIVE),
    "nothing to compare": (lambda x, g: -g * cos(x), np.zeros((0, 3))),
}


@pytest.mark.parametrize("dtypes", [["f4", "f8"], ["f4"]], ids=" ".join)
@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_gradient_fails(check_unary, name, dtypes):
    grad, sample = WRONG[name]
    report = check_unary(lambda x: sin(x), grad, [sample], dtypes=dtypes)
    assert [f.check for f in report.failures] in (["gradients"], ["samples"]), report


@pytest.mark.parametrize("dtypes", [["f8"], ["f4"]], ids=" ".join)
@pytest.mark.parametrize("name", sorted(RIGHT.keys() - {"floor"}))
def test_an_awkward_op_hides_no_fault(check_unary, name, dtypes):
    forward, grad, x = RIGHT[name]
    report = check_unary(forward, lambda x, g: -grad(x, g), [x], forward, dtypes)
    assert [f.check for f in report.failures] == ["gradients"], report


@pytest.mark.parametrize("scale", [1e-6, 1e-12])
@pytest.mark.parametrize("dtypes", [["f4", "f8"], ["f4"]], ids=" ".join)
def test_a_small_gradient_may_not_be_zero(check_unary, dtypes, scale):
    def grad(x, g):
        return scale * g * cos(x) * (x.itemsize > 4)

    report = check_unary(lambda x: scale * sin(x), grad, [X], dtypes=dtypes)
    assert [f.check for f in report.failures] == ["gradients"], report


@pytest.mark.parametrize("dtypes", [["f2"], ["bfloat16"], ["f2", "f8"]], ids=" ".join)
def test_16_bits_hide_no_gross_fault(check_unary, dtypes):
    def grad(x, g):
        return g * cos(x) * (1.5 if x.itemsize == 2 else 1)

    assert not check_unary(lambda x: sin(x), grad, [X], dtypes=dtypes).passed


def test_a_kernel_may_refuse_a_sample_that_rounding_has_spoilt(check_unary):
    samples = [[1e-9, 2.0], [1.0]]
    report = check_unary(checked_log, lambda x, g: g / x, samples, dtypes=["f2", "f8"])
    assert report.passed, report


def test_a_relu_without_its_mask_fails_on_positive_samples(check_unary):
    report = check_unary(RIGHT["relu"][0], lambda x, g: g, [POSITIVE / 4])
    assert "x negated" in report.failures[0].sample


def test_a_gradient_may_not_be_nan_even_at_a_kink(check_unary):
    (failure,) = check_unary(
        lambda x: abs(x), lambda x, g: g * x / abs(x), [X]
    ).failures
    assert "is nan at [0, 2], where x is 0" in failure.difference


def test_a_gradient_may_be_nan_where_the_op_is_undefined_nearby(check_unary):
    report = check_unary(
        lambda x: (-2.0) ** x[0] + x,
        lambda x, g: where(np.arange(x.size) == 0, np.nan, g),
        [[2.0, 1.0]],
        dtypes=["f8"],
    )
    assert report.passed and "cannot decide" in report.notes[0], report


def test_a_fine_staircase_has_no_slope_at_its_jumps(check_unary):
    report = check_unary(lambda x: np.floor(x), lambda x, g: 0 * g, [[0.5, 1e3, 1e7]])
    assert report.passed, report


def test_a_gradient_may_be_too_small_to_move_the_result(check_unary):
    def sigmoid(x):
        return 1 / (1 + exp(-x))

    report = check_unary(
        sigmoid,
        lambda x, g: g * exp(-x) * sigmoid(x) ** 2,
        [[1.0], [45.0]],
        None,
        ["f8"],
    )
    assert report.passed and not report.warnings, report


@pytest.mark.parametrize("has_reference", [True, False])
def test_the_reference_confirms_a_rescaled_input(check_unary, has_reference):
    def clip(x):
        return np.clip(x, -1, 1)

    reference = clip if has_reference else None
    report = check_unary(clip, lambda x, g: g * (x > -1), [[-0.3, 0.4]], reference)
    (finding,) = report.failures if has_reference else report.warnings
    assert finding.check == "gradients" and "x times 13" in finding.sample
    assert report.passed != has_reference


def test_a_clipped_probability_needs_no_gradient_beyond_1(check_unary):
    def loss(x):
        return -np.log(np.clip(x, 1e-12, 1))

    report = check_unary(loss, lambda x, g: -g / x, [[0.2, 0.7]], loss)
    assert report.passed, report


def test_the_reference_decides_what_float32_cannot(check_unary):
    def offset(x):
        return 1e9 + sin(x)

    report = check_unary(offset, lambda x, g: g * cos(x), [X], offset, ["f4"])
    assert report.passed and report.order == 1, report


def cumprod_grad(x, g):
    return (g * x.cumprod())[::-1].cumsum()[::-1] / x


@pytest.mark.parametrize("seed", range(9, 14))
def test_an_enlarged_product_may_overflow(check_unary, seed):
    x = np.random.default_rng(seed).uniform(0.5, 1.8, 5)
    report = check_unary(
        lambda x: x.cumprod(), cumprod_grad, [x], lambda x: x.cumprod(), seed=seed
    )
    assert report.passed, report


@pytest.mark.parametrize(("factor", "checks"), [(1, []), (2, ["gradients"])])
def test_a_random_op_is_tested_with_a_fixed_seed(check_unary, factor, checks):
    register_samples("unary", random=True)(lambda: [])
    masks = {}

    def dropout(x):
        masks[x.shape] = np.random.random(x.shape) < 0.5
        return x * masks[x.shape]

    report = check_unary(
        dropout, lambda x, g: factor * g * masks[x.shape], [X], dropout
    )
    assert [failure.check for failure in report.failures] == checks, report


def test_a_kink_is_named_as_undecided(check_unary):
    report = check_unary(*RIGHT["clip"][:2], [X])
    assert "cannot decide the gradient of order 1 for x at [0, 0] and 1 more" in str(
        report
    )


def test_a_gradient_that_is_nowhere_decided_has_not_passed(check_unary):
    (failure,) = check_unary(*RIGHT["relu"][:2], [[0.0, 0.0]]).failures
    assert "no element of the gradient for x was compared" in failure.difference


def test_a_failure_gives_the_sample_the_seed_and_the_worst_element(check_unary):
    def grad(x, g):
        return g * cos(x) + where(x == 1, 50, 1) * (x.size > 1)

    text = str(check_unary(lambda x: sin(x), grad, [0.5, X], seed=7))
    assert "input:      x=float64[2, 3] [[-1. , -0.5, 0. ]" in text
    assert "from:       sample 2; seed 7" in text and "at [1, 1], where x is 1," in text


@pytest.mark.parametrize(
    ("dtypes", "tolerance", "passes"),
    [
        (None, {"grad_rtol": 0.02}, True),
        (None, {"rtol": 0.02}, True),
        (None, {"rtol": 0.02, "grad_rtol": 0.001}, False),
        (None, {"grad_atol": 0.02}, True),
        ("float32", {"grad_rtol": 0.02}, False),
    ],
)
def test_a_tolerance_is_for_an_op_and_a_dtype(check_unary, dtypes, tolerance, passes):
    register_tolerance("unary", dtypes, **tolerance)
    report = check_unary(lambda x: sin(x), lambda x, g: 1.01 * g * cos(x), [X])
    assert report.passed == passes, report


def spread(x):
    return np.sqrt(x.var(-1, keepdims=True) + 1e-5)


def layer_norm(x):
    return (x - x.mean(-1, keepdims=True)) / spread(x)


def layer_norm_grad(x, g):
    out = layer_norm(x)
    along_out = out * (g * out).mean(-1, keepdims=True)
    return (g - g.mean(-1, keepdims=True) - along_out) / spread(x)


@pytest.mark.parametrize("reference", [layer_norm, None])
@pytest.mark.parametrize(
    ("shape", "offset", "seed"), [((4, 3), 0, 10), ((2, 3), 30, 2), ((3, 4), 1000, 7)]
)
def test_long_sums_in_float32_alone_pass(check_unary, shape, offset, seed, reference):
    x = np.random.default_rng(seed).normal(size=shape) + offset
    report = check_unary(layer_norm, layer_norm_grad, [x], reference, ["f4"], seed)
    assert report.passed, report


@pytest.mark.parametrize(("reference", "factor"), [(np.sin, 1.02), (None, 1.2)])
def test_a_fault_in_long_inputs_alone_is_not_taken_for_rounding(
    check_unary, reference, factor
):
    report = check_unary(
        lambda x: np.sin(x),
        lambda x, g: g * np.cos(x) * (factor if x.size > 256 else 1),
        [[0.5, 1.0]],
        reference and (lambda x: reference(x)),
        ["f4"],
    )
    assert [failure.check for failure in report.failures] == ["gradients"]
