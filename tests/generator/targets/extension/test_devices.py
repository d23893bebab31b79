"""Built ops on a plug-in device with two places, in one process for all the cases."""

import json

import pytest

from tests.support import toy_device
from tests.support.extensions import needs_paddle
from tests.support.projects import python

pytestmark = needs_paddle

SCRIPT = """
import json, paddle, generated as ops
from tests.support import toy_device

def on(place, values=(1, 2), dtype="float64"):
    return paddle.to_tensor(list(values), dtype, place)

def seen(tensor):
    return [str(tensor.place)[6:-1], tensor.numpy().round(3).tolist()]

def places(*given, dtype="float64"):
    return seen(ops.places(*(on(place, dtype=dtype) for place in given)))

found = {}
calls = toy_device.kernel_calls()
x = on("toy:1")
on("toy:0")
result = ops.tanh(x)
found["current"] = [toy_device.current_device(), toy_device.kernel_calls() - calls]
found["device kernel"] = seen(result)
found["fallback"] = seen(ops.sign(on("toy:1")))
found["tensor attribute"] = seen(ops.scale(on("toy:1"), on("toy:0", [3])))
found["place attribute"] = seen(ops.full([1], 2, "float64", "toy:1"))
found["empty"] = seen(ops.sign(on("toy:1", [])))
found["moved"] = places("cpu", "toy:0", "toy:1", "cpu", "cpu")
found["not moved"] = places("toy:1", "cpu", "cpu", "toy:0", "toy:0")
found["moved for a fallback"] = places(*["toy:1"] * 5, dtype="float32")

whole = on("toy:1", [1, 2, 3])
ops.accumulate_(whole[1:], on("cpu"))
found["in place"] = seen(whole)
ops.track(whole, on("toy:1", [1, 1, 1]))
found["view"] = seen(whole)

x = on("toy:1")
x.stop_gradient = False
(ops.exp(x) + ops.tanh(x)).backward(on("toy:1", [1, 1]))
found["gradient"] = seen(x.grad)

def step(total, x):
    ops.accumulate_(total, x)
    return paddle.tanh(ops.sign(total))

total = on("toy:0")
result = paddle.jit.to_static(step, full_graph=True)(total, on("toy:0"))
found["program"] = [seen(total), seen(result)]

paddle.set_flags({"FLAGS_enable_api_kernel_fallback": False})
try:
    ops.sign(total)
except RuntimeError as error:
    found["no fallback"] = str(error)
print(json.dumps(found))
"""
CPU = 9  # as the op `places` reports it


@pytest.fixture(scope="module")
def found(project, package, builds):
    (project / "on_device.py").write_text(SCRIPT)
    variables = {"PADDLE_EXTENSION_DIR": builds, **toy_device.environment()}
    done = python("on_device.py", cwd=project, **variables)
    return json.loads(done.stdout.splitlines()[-1])


def test_the_kernel_runs_on_the_inputs_device_which_is_made_current(found):
    assert found["device kernel"] == ["toy:1", [0.762, 0.964]]
    assert found["current"] == [1, 1]
    assert found["place attribute"] == ["toy:1", [2]]


def test_the_cpu_kernel_is_the_fallback_and_its_outputs_return_to_the_device(found):
    assert found["fallback"] == ["toy:1", [0.5, 1]]
    assert found["tensor attribute"] == ["toy:1", [3, 6]]
    assert found["empty"] == ["toy:1", []]
    assert found["gradient"] == ["toy:1", [3.138, 7.46]]
    assert found["moved for a fallback"] == ["toy:1", [*[CPU] * 5, 1]]
    assert (
        "`sign` is not registered for float64 on Place(toy:0)" in found["no fallback"]
    )


def test_inputs_move_unless_the_kernel_or_the_yaml_says_otherwise(found):
    assert found["moved"] == ["toy:1", [1, 1, 1, CPU, CPU, CPU]]
    assert found["not moved"] == ["toy:0", [0, 0, 0, CPU, 0, 0]]


def test_a_fallback_writes_into_the_devices_memory(found):
    assert found["in place"] == ["toy:1", [1, 3, 5]]
    assert found["view"] == ["toy:1", [2, 4, 6]]
    assert found["program"] == [["toy:0", [2, 4]], ["toy:0", [0.762, 0.964]]]
