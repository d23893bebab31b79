import pytest

import phi_sim
from phi_sim import get_kernel, register_infer_meta, register_kernel

pytestmark = pytest.mark.usefixtures("scratch_tables")


def first():
    pass


def second():
    pass


def test_a_second_registration_names_both_and_enters_nothing():
    register_kernel("k", ["float32"])(first)
    with pytest.raises(ValueError, match=r"\(cpu, any, float32\).*first.*second"):
        register_kernel("k", ["int8", "float32"])(second)
    assert list(map(str, phi_sim.kernel_keys()["k"])) == ["(cpu, any, float32)"]


def test_an_infer_meta_function_is_registered_once():
    register_infer_meta("TileInferMeta")(second)
    with pytest.raises(ValueError, match="'TileInferMeta' is already registered"):
        register_infer_meta("TileInferMeta")(first)


def test_a_missing_key_lists_those_that_exist():
    register_kernel("k", ["float32", "int8"])(first)
    listed = r"registered: \(cpu, any, float32\), \(cpu, any, int8\)"
    with pytest.raises(phi_sim.UnsupportedDTypeError, match=listed):
        get_kernel("k", "float64")


def test_an_exact_layout_wins_over_any():
    register_kernel("k", "float32")(first)
    register_kernel("k", "float32", layout="NHWC")(second)
    assert get_kernel("k", "float32", layout="NHWC") is second
    assert get_kernel("k", "float32", layout="NCHW") is first


def test_a_decorator_without_a_name_says_how_to_write_it():
    with pytest.raises(TypeError, match=r'@register_kernel\("NAME"\)'):
        register_kernel(first)
