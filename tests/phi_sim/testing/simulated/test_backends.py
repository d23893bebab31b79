"""The report says which kernels ran on each back end, and names those that none can."""

import numpy as np
import pytest

from phi_sim import get_kernel, register_kernel
from phi_sim.built_in import built_in_registry
from phi_sim.samples import Provided
from phi_sim.testing import check_op
from phi_sim.testing.driver import check_subject
from phi_sim.testing.errors import Crashed
from phi_sim.testing.simulated.backends import ported_ops, unused_kernels
from phi_sim.testing.simulated.subject import SimulatedSubject
from phi_sim.testing.simulated.suite import SimulatedSuite

pytestmark = pytest.mark.usefixtures("scratch_tables")

SAMPLES = [{"x": np.array([1.0, 2.0, 4.0]), "repeat_times": [2]}]


def port(name, meant=None, **key):
    generic = get_kernel(meant or name, "float32")
    register_kernel(name, ["float32"], backend="npu", **key)(generic)


def test_only_the_kernels_that_ran_are_listed():
    port("tile")
    port("tile_grad", layout="NHWC")
    report = check_op("tile", SAMPLES)
    assert "also on npu (tile)" in str(report)
    assert "no sample reaches kernel 'tile_grad' (npu, NHWC)" in report.notes


def test_a_grad_kernel_is_listed_beside_the_forward_one():
    port("tile")
    port("tile_grad")
    assert check_op("tile", SAMPLES).kernels["npu"] == ("tile", "tile_grad")


def test_a_misspelled_kernel_fails_the_op_that_it_was_meant_for():
    port("tile_gard", meant="tile_grad")
    assert [op.name for op in ported_ops(built_in_registry())] == ["tile"]
    (failure,) = check_op("tile", SAMPLES).failures
    assert failure.difference == (
        "no op uses kernel 'tile_gard' (npu); did you mean 'tile_grad'?"
    )


def test_a_helper_is_named_but_fails_nothing():
    register_kernel("tile_impl", ["float32"])(np.tile)
    assert [kernel.name for kernel in unused_kernels(built_in_registry())] == [
        "tile_impl"
    ]
    assert check_op("tile", SAMPLES).passed


@pytest.mark.parametrize(
    ("dtype", "fault"),
    [
        ("bool", np.ones_like),
        ("float32", np.abs),
        ("float32", lambda out: out * (np.arange(out.size) < 256)),
    ],
)
def test_a_back_end_is_compared_with_the_cpu_on_derived_samples_too(dtype, fault):
    register_kernel("tile", [dtype], backend="npu")(
        lambda x, repeat_times: fault(np.tile(x, repeat_times))
    )
    assert [f.check for f in check_op("tile", SAMPLES).failures] == ["backends"]


def compare_on_npu(op, samples):
    suite = SimulatedSuite(built_in_registry())
    suite.device = "npu"
    return suite.check(op, samples=samples)


@pytest.mark.parametrize("limit", [1024, np.inf])
def test_a_device_is_compared_on_long_16_bit_inputs(limit):
    def tile(x, repeat_times):
        return np.asarray(np.tile(x, repeat_times) * (x.size < limit))

    register_kernel("tile", ["float16"], backend="npu")(tile)
    report = compare_on_npu("tile", SAMPLES)
    assert [f.check for f in report.failures] == ["backends"] * (limit == 1024), report


def test_a_device_may_not_crash_on_a_guessed_input_that_the_cpu_takes():
    def tile(x, repeat_times):
        raise Crashed("the process crashed")

    register_kernel("tile", ["float32"], backend="npu")(tile)
    subject = SimulatedSubject(built_in_registry()["tile"])
    report = check_subject(subject, Provided(lambda: SAMPLES, guessed=True))
    assert report.failures[0].difference == "on npu: the process crashed"
