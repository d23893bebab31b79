"""Each kind of failure in Paddle has a script that fails until the fault is fixed."""

import sys
from functools import partial

import numpy as np
import pytest

from phi_sim.samples import Provided
from phi_sim.testing.driver import check_subject
from phi_sim.testing.in_paddle import PaddleProcess, PaddleSubject
from phi_sim.testing.programs import check_front_ends
from phi_sim.testing.subject import Declaration, Parameter

paddle = pytest.importorskip("paddle")

PRELUDE = """
import itertools, os
FAULT = 1
calls = itertools.count()

def wrong_gradient(x):
    return paddle.tanh(x) + FAULT * (x - x.detach())

def wrong_second_gradient(x):
    return paddle.tanh(x) + FAULT * (x - x.detach()) * (x - x.detach())

def lacks_conjugate(x):
    moved = x - x.detach()
    return x.detach() + (moved.conj() if FAULT else moved)

def nan_gradient(x):
    return paddle.sqrt(x * x) if FAULT else paddle.abs(x)

def wrong_if_long(x):
    return paddle.tanh(x) + FAULT * (x.shape[0] > 1000)

def wrong_in(dtype, x):
    return x * (1 + FAULT * (x.dtype == dtype))

def follows_strides(x):
    return paddle.tanh(x) + FAULT * (paddle.in_dynamic_mode() and not x.is_contiguous())

def writes_input(x):
    out = paddle.tanh(x)
    return x.scale_(1 + FAULT) * 0 + out

def drifts(x):
    return paddle.tanh(x) + FAULT * next(calls)

def wrong_in_program(x):
    return paddle.tanh(x if paddle.in_dynamic_mode() or not FAULT else x[:1])

def other_value_in_program(x):
    return paddle.tanh(x) + FAULT * (not paddle.in_dynamic_mode())

def other_gradient_in_program(x):
    return paddle.tanh(x) if paddle.in_dynamic_mode() or not FAULT else wrong_gradient(x)

def raises(x):
    assert not FAULT, "planted"
    return paddle.tanh(x)

def fails_once(x):
    globals().setdefault("first", os.environ.pop("IS_FIRST", ""))
    return paddle.tanh(x) + bool(first)
"""
X = np.array([[-0.51, 0.0, 1.234], [0.3, 0.7, -1.1]])


class Function(PaddleSubject):
    def __init__(self, process, function, order=0, dtypes=("float64",)):
        parameters, grads = (Parameter("x", "Tensor"),), ("grad", "grad2")[:order]
        op = Declaration("op", parameters, ("out",), grads, ("x",), ("out",))
        super().__init__(process, op, function, ["tanh"] * (order + 1), ["x"])
        self._dtypes = list(map(np.dtype, dtypes))

    def dtypes(self, device="cpu"):
        return self._dtypes

    def own_checks(self):
        is_about_programs = self._functions[0].startswith("other_")
        return (
            {"front-ends": partial(check_front_ends, self)} if is_about_programs else {}
        )

    def restart(self):
        return False  # which would take most of the time


@pytest.fixture(scope="module")
def process():
    process = PaddleProcess(sys.executable, 60, PRELUDE)
    yield process
    process.close()


def check(subject, x=X, **options):
    return check_subject(subject, Provided(partial(list, [{"x": x}]), **options))


def run(script):
    try:
        exec(script, {})
    finally:
        paddle.disable_static()


def tanh(x):
    return np.tanh(x)


def in_dtype(name):
    return f"lambda x: wrong_in(paddle.{name}, x)", 0, ["float64", name]


FAULTS = [
    ("gradients", ["wrong_gradient", 1], "order 1"),
    ("gradients", ["wrong_second_gradient", 2], "order 2"),
    ("gradients", ["lacks_conjugate", 1, ["complex128"]], "imaginary"),
    ("gradients", ["nan_gradient", 1], "is nan"),
    ("dtypes", in_dtype("float32"), "against float64"),
    ("dtypes", in_dtype("bfloat16"), "against float64"),
    ("strides", ["follows_strides"], "Fortran"),
    ("inputs-unchanged", ["writes_input"], "changed x"),
    ("repeatable", ["drifts"], "second call"),
    ("infer-meta", ["wrong_in_program"], "gives float64[1, 3]"),
    ("front-ends", ["other_value_in_program"], "in a program, out has"),
    ("front-ends", ["other_gradient_in_program", 1], "in a program, the gradient"),
    ("runs", ["raises"], "AssertionError"),
]


@pytest.mark.parametrize(("name", "function", "message"), FAULTS)
def test_a_script_fails_until_the_fault_is_fixed(process, name, function, message):
    failure = check(Function(process, *function), derive=False).failures[0]
    assert failure.check == name and message in failure.difference, failure
    assert "phi_sim" not in failure.reproducer
    with pytest.raises(AssertionError, match=r"\w"):
        run(failure.reproducer)
    run(failure.reproducer.replace("FAULT = 1", "FAULT = 0"))


def test_a_long_input_is_shrunk_and_written_briefly(process):
    report = check(Function(process, "wrong_if_long"), X[0], reference=tanh)
    (failure,) = report.failures
    assert failure.sample.endswith(", shrunk")
    assert failure.input.startswith("x=float64[1126]")
    assert len(failure.reproducer) < len(PRELUDE) + 1000
    with pytest.raises(AssertionError):
        run(failure.reproducer)


def test_a_guessed_input_is_shrunk_and_rounded(process):
    (failure,) = check(Function(process, "wrong_gradient", 1), guessed=True).failures
    assert failure.input == "x=float64[2, 2] [[-0.51, 0. ], [ 0.3 , 0.7 ]]"


def test_garbage_on_a_guessed_input_is_a_warning_and_no_pass(process):
    report = check(Function(process, "drifts"), guessed=True)
    assert [w.check for w in report.warnings] == ["invalid-input"]
    assert report.status == "untested" and "garbage" in report.reason


def test_a_failure_that_a_new_process_lacks_is_a_warning(monkeypatch):
    monkeypatch.setenv("IS_FIRST", "yes")
    monkeypatch.setattr(Function, "restart", PaddleSubject.restart)
    process = PaddleProcess(sys.executable, 60, PRELUDE)
    try:
        assert process.kernels
        monkeypatch.delenv("IS_FIRST")
        subject = Function(process, "fails_once")
        report = check(subject, reference=tanh, guessed=True, derive=False)
    finally:
        process.close()
    assert not report.failures and "did not recur" in report.warnings[0].difference
