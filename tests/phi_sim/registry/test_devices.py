from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import phi_sim
from phi_sim import device_guard, static
from tests.support.projects import python

ONE = np.ones(1, "float32")


@pytest.fixture(autouse=True)
def npu(scratch_tables):
    """A back end whose tile is told from the CPU's by its sign."""
    register = phi_sim.register_kernel("tile", ["float32"], backend="npu")
    register(lambda x, repeat_times: -np.tile(x, repeat_times))
    yield
    phi_sim.set_device("cpu")


def tiled():
    return phi_sim.tile(ONE, [1]).item()


def test_the_device_chooses_the_kernel():
    assert tiled() == 1
    with device_guard("npu:0"):
        assert (phi_sim.get_device(), tiled()) == ("npu:0", -1)
    assert tiled() == 1


def test_set_device_reaches_all_threads_and_a_guard_only_its_own():
    with ThreadPoolExecutor(1) as pool:
        with device_guard("npu"):
            assert pool.submit(tiled).result() == 1
        phi_sim.set_device("npu")
        assert pool.submit(tiled).result() == -1


def test_a_fallback_is_traced(traced):
    with device_guard("npu"):
        assert phi_sim.add(ONE, ONE).item() == 2
    assert "no kernel for (npu, any, float32); fallback to kernel add" in traced.text


def test_strict_refuses_a_fallback_that_ran_before():
    with device_guard("npu"):
        phi_sim.add(ONE, ONE)
    with (
        device_guard("npu", strict=True),
        pytest.raises(phi_sim.MissingImplementationError, match=r"add: .*strict"),
    ):
        phi_sim.add(ONE, ONE)


def test_an_executor_has_a_place(program):
    out = phi_sim.tile(ONE, [1])
    assert static.Executor("npu").run(program, fetch_list=[out]) == [-1]


def test_an_unknown_device_lists_the_back_ends():
    with pytest.raises(ValueError, match=r"'tpu' has no kernels.*cpu, npu"):
        phi_sim.set_device("tpu")


def test_a_broken_back_end_fails_only_itself(tmp_path):
    record = tmp_path / "broken-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[phi_sim.backends]\nbad = no_such\n")
    code = "import phi_sim as p; print(p.tile([7], 1).item()); p.set_device('bad')"
    done = python("-c", code, cwd=tmp_path, check=False)
    assert done.stdout == "7\n"
    assert "back end 'bad' failed to load: ModuleNotFoundError" in done.stderr
