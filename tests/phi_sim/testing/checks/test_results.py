"""Results are compared across dtypes, without alarms for what a dtype explains."""

import numpy as np
import pytest

from phi_sim import FLOAT_DTYPES, INTEGER_DTYPES, NUMBER_DTYPES, register_kernel
from phi_sim.testing import check_op, register_samples
from tests.support.projects import load

pytestmark = pytest.mark.usefixtures("scratch_tables")

OPS = """
- op : probe
  args : (Tensor x, Tensor y, float factor)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : probe}
"""
X = np.array([[0.1, -1.3, 2.7], [100.0, 0.001, 7.0]])
Y = np.array([[0.1001, 3.0, 2.7], [90.0, -2.0, 9.0]])
SAMPLES = [{"x": X, "y": Y, "factor": factor} for factor in (2.0, 0.1)]
REAL = FLOAT_DTYPES + INTEGER_DTYPES


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    return load(tmp_path_factory.mktemp("spec"), OPS)["probe"]


def failures(probe, formula, dtypes):
    register_kernel("probe", dtypes)(
        lambda x, y, factor: np.asarray(formula(x, y, factor)).astype(x.dtype)
    )
    return check_op(probe, SAMPLES).failures


@pytest.mark.parametrize(
    "formula",
    [
        lambda x, y, f: x == y,
        lambda x, y, f: x > f,
        lambda x, y, f: np.floor(x * 10),
        lambda x, y, f: np.round(x / f),
        lambda x, y, f: x * x * x,
        lambda x, y, f: x * y // 4,
        lambda x, y, f: x / y,
        lambda x, y, f: x % y,
        lambda x, y, f: abs(x - y),
        lambda x, y, f: x * x.dtype.type(f),
        lambda x, y, f: np.exp(x * 1.0),
        lambda x, y, f: np.sin(x * 1.0 * y),
        lambda x, y, f: 1 / (x * 1.0 - y),
        lambda x, y, f: np.sqrt(x * x + y * y),
        lambda x, y, f: np.argsort(x + y),
    ],
)
def test_a_sound_op_passes(probe, formula):
    assert not failures(probe, formula, REAL)


@pytest.mark.parametrize(
    "wrong", [d for d in NUMBER_DTYPES if d not in ("float64", "complex128")], ids=str
)
def test_a_fault_in_one_dtype_is_caught(probe, wrong):
    (failure,) = failures(
        probe, lambda x, y, f: x * (3 if x.dtype == wrong else 2), NUMBER_DTYPES
    )
    assert failure.check == "dtypes" and failure.input.startswith(f"x={wrong}[")


def test_a_bool_kernel_is_compared_too(probe):
    def formula(x, y, f):
        return x | y if x.dtype == bool else x * y

    (failure,) = failures(probe, formula, ["bool", "float64"])
    assert failure.check == "dtypes" and failure.input.startswith("x=bool")


def test_integers_alone_follow_the_widest(probe):
    register_kernel("probe", ["int32", "int64"])(lambda x, y, factor: x + x.itemsize)
    (failure,) = check_op(probe, [{"x": [1], "y": [2], "factor": 1}]).failures
    assert "against int64" in failure.difference


def test_a_dtype_that_only_another_back_end_has_is_compared(probe):
    register_kernel("probe", ["float16"], backend="npu")(lambda x, y, factor: x * 3)
    (failure,) = failures(probe, lambda x, y, f: x * 2, ["float64"])
    assert failure.difference.startswith("on npu: against float64")


def test_an_op_may_depend_on_the_dtype_if_it_says_so(probe):
    register_samples("probe", compare_dtypes=False)(lambda: SAMPLES)
    assert not failures(probe, lambda x, y, f: x + x.itemsize, NUMBER_DTYPES)


def test_a_kernel_that_follows_the_order_in_memory_is_caught(probe):
    (failure,) = failures(probe, lambda x, y, f: x.ravel("K").reshape(2, 3), ["f8"])
    assert failure.check == "strides" and "Fortran order" in failure.difference
