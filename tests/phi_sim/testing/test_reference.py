"""Values are compared with the reference, on the samples and on those derived from them."""

import time

import numpy as np
import pytest
from numpy import cos, exp, log, sin, where

from phi_sim import TensorMeta, register_infer_meta, register_kernel
from phi_sim.testing import (
    check_op,
    register_reference,
    register_samples,
    register_tolerance,
)
from tests.support.projects import load

pytestmark = pytest.mark.usefixtures("scratch_tables")

OPS = """
- op : probe
  args : (Tensor x, float a = 1.0, bool flag = false)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : probe}
- op : halves
  args : (Tensor x, Tensor bias)
  output : Tensor(total), Tensor[](parts){2}, Tensor(cache)
  infer_meta : {func : HalvesInferMeta, param : [x]}
  kernel : {func : halves, data_type : x}
  optional : bias
  intermediate : cache
"""
X = np.linspace(0.5, 3, 6)


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    return load(tmp_path_factory.mktemp("spec"), OPS)


@pytest.fixture
def check(registry):
    def run(kernel, reference, sample=None, dtypes=("f4", "f8"), **options):
        register_kernel("probe", dtypes)(
            lambda x, a, flag: np.array(kernel(x, a, flag), x.dtype)
        )
        if reference:
            register_reference("probe")(reference)
        samples = [sample or {"x": X, "a": 2.5}]
        register_samples("probe", **options)(lambda: samples)
        return check_op(registry["probe"])

    return run


def wave(x, a=1.0, flag=False):
    return sin(a * x)


def first(count, x):
    return np.arange(x.size).reshape(x.shape) < count


def wrapped(x):
    return np.arange(x.size).reshape(x.shape) % 2**16


WRONG = {
    "everywhere": (lambda x, a, f: cos(a * x), "sample 1;"),
    "a little": (lambda x, a, f: sin(a * x) * 1.001, "sample 1;"),
    "negative inputs": (lambda x, a, f: sin(a * abs(x)), "x negated"),
    "NaN": (lambda x, a, f: where(x < 0, np.nan, sin(a * x)), "x negated"),
    "NaN if large": (lambda x, a, f: where(x > 9, np.nan, sin(a * x)), "x times 13"),
    "past 256": (lambda x, a, f: sin(a * x) * first(256, x), "enlarged"),
    "past 65536": (lambda x, a, f: sin(a * x) * first(65536, x), "enlarged"),
    "a 16-bit index": (lambda x, a, f: sin(a * x.flat[wrapped(x)]), "enlarged"),
    "a flag": (lambda x, a, f: sin(a * x) + f, "flag=True"),
    "the default": (lambda x, a, f: sin(a * x) * (a != 1), "a=1.0"),
}


@pytest.mark.parametrize("dtypes", [["f4", "f8"], ["f4"]], ids=" ".join)
@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_value_fails(check, name, dtypes):
    kernel, origin = WRONG[name]
    (failure,) = check(kernel, wave, dtypes=dtypes).failures
    assert failure.check == "reference" and origin in str(failure)


@pytest.mark.parametrize("dtypes", [["f2", "bfloat16", "f4", "f8"], ["f4"]], ids=len)
@pytest.mark.parametrize(
    ("kernel", "reference", "x"),
    [
        (lambda x: log(1 + x), np.log1p, [1e-9, 1e-6, 1e-3]),
        (lambda x: exp(x) - 1, np.expm1, [1e-9, 1e-5]),
        (lambda x: sin(np.pi * x), lambda x: cos(np.pi * (x - 0.5)), [1.0, 2.0, 3.0]),
        (lambda x: sin(440 * x), lambda x: exp(440j * x).imag, 1000 * X),
        (lambda x: x * x, np.square, [1e-150, 1.0, 1e150]),
        (lambda x: log(np.maximum(x, 1e-30)), log, X),
        (lambda x: np.floor(x * 10), lambda x: (x * 10) // 1, X / 5),
        (lambda x: np.tanh(x), np.tanh, [np.nan, np.inf, -np.inf, 1.0]),
    ],
)
def test_another_formula_for_the_same_values_passes(
    check, kernel, reference, x, dtypes
):
    sample = {"x": np.array(x)}
    report = check(
        lambda x, a, f: kernel(x), lambda x, a, f: reference(x), sample, dtypes
    )
    assert report.passed and not report.warnings, report


def test_a_polynomial_approximation_passes(check):
    def kernel(x, a, flag):  # off by up to 4e-7, as a fast erf is
        return sin(x) + 4e-7 * cos(x)

    report = check(kernel, lambda x, a, flag: sin(x), {"x": X**3 / 9}, ["f8"])
    assert report.passed, report


def test_an_integer_result_may_depend_on_rounding(tmp_path):
    register_infer_meta("UnchangedInferMeta")(lambda x: TensorMeta(x.shape, "int64"))
    register_kernel("probe", ["f4", "f8"])(lambda x, a, f: np.array(x * 10, "int64"))
    report = check_op(load(tmp_path, OPS)["probe"], [{"x": np.array([0.7, 0.25])}])
    assert report.passed, report


def test_a_tie_that_the_author_chose_must_come_out_the_same(check):
    sample = {"x": np.array([0.5, 2.5])}
    report = check(lambda x, a, f: np.floor(x + 0.5), lambda x, **_: x.round(), sample)
    assert "where 0 is expected" in report.failures[0].difference


def test_the_worst_element_is_shown(check):
    report = check(lambda x, a, f: x + where(x == 2, 9, 1), lambda x, **_: x)
    assert "out has 11 at [3], where 2 is expected (6 of 6" in str(report)


def test_a_value_that_the_op_may_not_take_is_only_a_warning(check):
    report = check(lambda x, a, f: sin(abs(a) * x), wave)
    assert report.passed and "warn   probe: reference" in str(report)
    assert "with a=-1.0" in report.warnings[0].sample


def test_other_finite_values_on_rescaled_inputs_are_only_a_warning(check):
    report = check(lambda x, a, f: sin(a * np.minimum(x, 9)), wave)
    assert report.passed and "x times 13" in report.warnings[0].sample


def test_deriving_can_be_turned_off(check):
    assert check(WRONG["negative inputs"][0], wave, derive=False).passed


def test_an_op_may_refuse_derived_inputs_but_not_stumble_over_them(check):
    def kernel(x, a, flag):
        if (x < 0).any():
            raise ValueError("x must not be negative")
        return sin(a * x) + np.zeros(256)[: x.size]

    (failure,) = check(kernel, wave).failures
    assert failure.check == "runs" and "enlarged" in failure.sample
    line = kernel.__code__.co_firstlineno + 3
    assert f"at {__file__}:{line}, in kernel: return sin" in failure.difference


def test_the_report_says_when_there_is_no_reference(check):
    assert "no reference" in str(check(wave, None))


def test_results_that_are_all_nan_do_not_pass(check):
    report = check(
        lambda x, a, f: 2 * log(x), lambda x, a, f: log(x), {"x": -X}, derive=False
    )
    (failure,) = report.failures
    assert "NaN or infinite, so nothing was compared" in failure.difference


@pytest.mark.parametrize("op", ["equal", "not_equal"])
def test_a_comparison_with_a_hidden_tolerance_fails(op):
    register_kernel(op, ["float64"], backend="npu")(
        lambda x, y: np.asarray(np.isclose(x, y, 0, 1e-8) == (op == "equal"))
    )
    assert not check_op(op).passed
    sample = {"x": X, "y": X[::-1]}
    assert "times 1e-9" in check_op(op, [sample]).failures[0].sample


def test_what_is_tested_does_not_depend_on_speed(check):
    shapes = []

    def slow(x, a, flag):
        if x.shape not in shapes:
            shapes.append(x.shape)
            time.sleep(0.02)
        return sin(a * x)

    assert check(slow, wave).passed
    assert shapes == [(6,), (306,), (4506,), (70002,), (), (0,)]


def test_empty_samples_alone_do_not_pass(check):
    (failure,) = check(wave, wave, {"x": np.zeros(0)}).failures
    assert "nothing was compared" in failure.difference


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        (lambda x, a, flag: x[99], "the reference raises IndexError"),
        (lambda x: x, "the reference raises TypeError"),
        (lambda x, a, flag: None, "the op returns (out), but the reference returns ()"),
        (lambda x, a, flag: wave(x, a)[1:], "where float64[5] is expected"),
    ],
)
def test_a_broken_reference_is_named(check, reference, message):
    (failure,) = check(wave, reference).failures
    assert failure.check == "reference" and message in failure.difference


def test_a_dtype_that_the_reference_cannot_take_is_noted(check):
    def reference(x, a, flag):
        return sin(a * x.astype(float))

    report = check(wave, reference, dtypes=["f8", "c16"])
    assert report.passed and "the reference takes no complex128" in str(report)


@pytest.mark.parametrize("peer", ["torch", "paddle"])
def test_a_reference_may_return_a_peers_tensor(check, peer):
    module = pytest.importorskip(peer)
    tensor = module.tensor if peer == "torch" else module.to_tensor
    assert check(wave, lambda x, a, flag: module.sin(a * tensor(x))).passed


@pytest.mark.parametrize(
    ("error", "tolerance", "passes"),
    [
        (1e-3, {"rtol": 2e-3}, True),
        (1e-3, {"atol": 2e-3}, True),
        (1e-3, {"rtol": 2e-3, "dtypes": "float32"}, False),
        (1e-3, {"grad_rtol": 2e-3}, False),
        (1e-8, {"rtol": 1e-10, "dtypes": ["float64"]}, False),
    ],
)
def test_a_tolerance_loosens_or_tightens(check, error, tolerance, passes):
    register_tolerance("probe", **tolerance)
    assert check(lambda x, a, f: wave(x, a) * (1 + error), wave).passed == passes


@pytest.mark.parametrize("error", [0, 1])
def test_each_output_that_is_not_intermediate_is_compared(registry, error):
    register_infer_meta("HalvesInferMeta")(
        lambda x: (TensorMeta((), x.dtype), [x, x], x)
    )
    register_kernel("halves", ["f8"])(
        lambda x, bias: (np.asarray(x.sum()), [x / 2, x / 2 + error], x * 0)
    )
    register_reference("halves")(lambda x, bias=None: (x.sum(), [x / 2, x / 2]))
    report = check_op(registry["halves"], [{"x": X}])
    assert report.passed != error and ("parts[1] has" in str(report)) == error


LOSES_DIGITS = {
    "1 + x": (lambda x: log(1 + x), np.log1p, [1e-9, 0.5]),
    "beside a huge element": (lambda x: x * (x > 1), lambda x: x, [1e-3, 1e6]),
}


@pytest.mark.parametrize("name", LOSES_DIGITS)
def test_an_element_with_no_right_digit_gets_a_note_or_with_atol_0_fails(
    check, registry, name
):
    kernel, reference, x = LOSES_DIGITS[name]
    report = check(
        lambda x, a, f: kernel(x),
        lambda x, a, f: reference(x),
        {"x": np.array(x)},
        ["f4"],
        derive=False,
    )
    assert report.passed and "has 0 at [0], where" in report.notes[0]
    register_tolerance("probe", atol=0)
    assert not check_op(registry["probe"]).passed


def test_atol_0_still_allows_for_the_rounding_of_the_inputs(check):
    register_tolerance("probe", atol=0)
    report = check(
        lambda x, a, f: sin(np.pi * x),
        lambda x, a, f: cos(np.pi * (x - 0.5)),
        {"x": np.array([0.25, 1.0, 2.0])},
    )
    assert report.passed and not report.notes, report
