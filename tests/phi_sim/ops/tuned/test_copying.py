import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phi_sim.ops.tuned.copying import copy_into, empty_for
from tests.support.arrays import arrays, broadcasting_to, large_shapes


@settings(max_examples=200)
@given(large_shapes, st.data())
def test_writes_the_slice_and_nothing_else(shape, data):
    source = data.draw(arrays(broadcasting_to(shape)))
    margins = [data.draw(st.sampled_from([0, 0, 1])) for _ in shape]
    index = tuple(slice(margin, None) for margin in margins)
    actual = np.ones(np.add(shape, margins), source.dtype)
    expected = actual.copy()
    copy_into(actual[index], source)
    expected[index] = source
    assert actual.tobytes() == expected.tobytes()


@pytest.mark.parametrize("offset", [0, 4])
def test_a_large_result_is_never_16_bytes_out_of_step_with_its_source(offset):
    source = np.zeros(4100, "float32")[offset:]
    out = empty_for(source, (64, 4096), run=4096)
    assert (out.shape, out.dtype, out.flags.writeable) == ((64, 4096), "float32", True)
    assert (out.ctypes.data - source.ctypes.data) % 32 == 0
