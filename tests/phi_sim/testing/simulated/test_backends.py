"""The report says which kernels ran on each back end, and names those that none can."""

import numpy as np
import pytest

from phi_sim import get_kernel, register_kernel
from phi_sim.built_in import built_in_registry
from phi_sim.testing import check_op
from phi_sim.testing.simulated.backends import ported_ops, unused_kernels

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
    assert [each.name for each in unused_kernels(built_in_registry())] == ["tile_impl"]
    assert check_op("tile", SAMPLES).passed


@pytest.mark.parametrize(
    ("dtype", "fault"),
    [
        ("bool", np.ones_like),
        ("float32", np.abs),
        ("float32", lambda out: out * (np.arange(out.size) < 256)),
    ],
)
def test_a_back_end_is_held_to_the_cpu_on_derived_samples_too(dtype, fault):
    register_kernel("tile", [dtype], backend="npu")(
        lambda x, repeat_times: fault(np.tile(x, repeat_times))
    )
    assert [f.check for f in check_op("tile", SAMPLES).failures] == ["backends"]
