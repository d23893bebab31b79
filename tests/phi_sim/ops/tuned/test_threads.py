import os
import subprocess
import sys
import threading
import time
import weakref

import numpy as np
import pytest

import phi_sim
from phi_sim.ops.tuned.threads import for_each


def python(code, setting="2"):
    environment = {**os.environ, "PHI_SIM_NUM_THREADS": setting}
    command = [sys.executable, "-c", f"import phi_sim\n{code}"]
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=60, check=True
    )


def test_as_many_threads_work_as_are_allowed_and_no_more(threads):
    barrier, seen = threading.Barrier(threads, timeout=30), []

    def work(item):
        barrier.wait()
        for_each(lambda _: seen.append((item, threading.get_ident())), range(2))

    for_each(work, range(4 * threads))
    assert sorted(item for item, _ in seen) == sorted([*range(4 * threads)] * 2)
    assert len({thread for _, thread in seen}) == threads


def test_an_error_reaches_the_caller_once_all_work_has_stopped(threads):
    running = set()

    def work(item):
        running.add(item)
        time.sleep(0.01)
        running.remove(item)
        if item == 5:
            raise KeyError(item)

    with pytest.raises(KeyError):
        for_each(work, range(6))
    assert not running


def test_helpers_keep_no_array_alive(threads):
    array = np.zeros(3)
    reference = weakref.ref(array)
    for_each(array.fill, range(4))
    del array
    assert reference() is None


def test_callers_on_several_threads_share_the_helpers(threads):
    x, results = np.arange(1024.0), {}

    def call(i):
        results[i] = phi_sim.tile(x + i, [512, 1]).numpy()

    callers = [threading.Thread(target=call, args=[i]) for i in range(4)]
    for caller in callers:
        caller.start()
    for caller in callers:
        caller.join()
    assert all((results[i] == x + i).all() for i in range(4))


@pytest.mark.parametrize(
    ("count", "error"), [(0, ValueError), (1.5, TypeError), (True, TypeError)]
)
def test_a_wrong_count_is_refused(count, error):
    with pytest.raises(error, match=f"set_num_threads: count .* got {count}"):
        phi_sim.set_num_threads(count)


def test_the_environment_sets_the_count():
    assert python("print(phi_sim.get_num_threads())", "5").stdout == "5\n"
    assert "PHI_SIM_NUM_THREADS=many is ignored" in python("", "many").stderr


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_helpers_work_after_a_fork_and_work_gets_done_at_exit():
    code = """
import atexit, os, threading
from phi_sim.ops.tuned.threads import for_each

def needs_two_threads():
    barrier = threading.Barrier(2, timeout=20)
    for_each(lambda _: barrier.wait(), range(2))
    print("done", flush=True)

needs_two_threads()
if os.fork() == 0:
    needs_two_threads()
    os._exit(0)
os.wait()
atexit.register(for_each, print, ["done", "done"])
"""
    assert python(code).stdout.split() == ["done"] * 4
