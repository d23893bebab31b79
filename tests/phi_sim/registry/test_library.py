import numpy as np
import pytest

import phi_sim
from phi_sim import Library


def test_a_name_is_looked_up_in_the_library_then_in_its_ancestors():
    parent = Library("parent")
    child = Library("child", parent)
    parent.register_kernel("k", ["float32"])(np.sin)
    child.register_kernel("k", ["float64"])(np.cos)
    assert child.get_kernel("k", "float32") is np.sin
    assert child.get_kernel("k", "float64") is np.cos
    assert child.get_infer_meta("TileInferMeta") is phi_sim.ops.tile.tile_meta
    with pytest.raises(phi_sim.UnsupportedDTypeError):
        parent.get_kernel("k", "float64")


def test_a_kernel_that_overrides_one_dtype_hides_the_others():
    library = Library("mine")
    library.register_kernel("scale", "float32")(np.sin)
    with pytest.raises(phi_sim.UnsupportedDTypeError):
        library.get_kernel("scale", "float64")
    assert phi_sim.get_kernel("scale", "float32") is not np.sin


def test_a_key_is_registered_once():
    library = Library("mine")
    library.register_kernel("k", "float32")(np.sin)
    with pytest.raises(ValueError, match=r"already registered, by .*sin.*'mine'.*cos"):
        library.register_kernel("k", ["int8", "float32"])(np.cos)
    assert len(library.kernels("k")) == 1


def test_temporary_registrations_are_forgotten():
    library = Library("mine")
    with phi_sim.temporary_registrations():
        library.register_kernel("k")(np.sin)
        assert library.kernels("k")
    assert not library.kernels("k")


def test_a_parent_must_be_a_library():
    with pytest.raises(TypeError, match="parent of a library is a Library; got 'base'"):
        Library("mine", "base")
