"""Floats that NumPy lacks, from Paddle and PyTorch."""

import numpy as np
import pytest

import phi_sim

VALUES = [1.5, -2.0, 2.0**100]


@pytest.fixture(params=["paddle", "torch"])
def make(request):
    library = pytest.importorskip(request.param)
    if request.param == "paddle":
        return lambda dtype: library.to_tensor(VALUES).astype(dtype)
    return lambda dtype: library.tensor(VALUES).to(getattr(library, dtype))


@pytest.mark.parametrize(
    "read",
    [
        phi_sim.to_tensor,
        lambda x: phi_sim.tile(x, [1]),
        lambda x: phi_sim.concat([x]),
        lambda x: phi_sim.to_tensor([x]).reshape([3]),
    ],
)
def test_bfloat16_keeps_its_dtype_and_values(make, read):
    tensor = read(make("bfloat16"))
    assert (tensor.dtype, tensor.tolist()) == (phi_sim.bfloat16, VALUES)


def test_float8_is_refused_by_name(make):
    with pytest.raises(TypeError, match="to_tensor: data is float8_e5m2"):
        phi_sim.to_tensor(make("float8_e5m2"))


def test_dlpack_refuses_bfloat16_by_name():
    with pytest.raises(BufferError, match=r"a bfloat16 tensor.*float32"):
        np.from_dlpack(phi_sim.to_tensor(VALUES, "bfloat16"))
