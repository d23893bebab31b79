"""`opgen test --paddle` on a sample of the installed Paddle's ops."""

import io
import json
import re
import subprocess
import sys
from contextlib import redirect_stdout
from importlib.metadata import version
from importlib.util import find_spec

import pytest

from generator.commands import main
from tests.support import specs, toy_device

pytestmark = pytest.mark.skipif(
    not find_spec("paddle") or version("paddlepaddle") != "3.3.1",
    reason="these are results for Paddle 3.3.1",
)

# The arguments of each op, and the highest order of its gradient.
RIGHT = {
    "angle": ("Tensor x", 1),
    "argmax": ("Tensor x, Scalar axis, bool keepdims, bool flatten, DataType dtype", 0),
    "bce_loss": ("Tensor input, Tensor label", 0),
    "bernoulli": ("Tensor x", 0),
    "celu": ("Tensor x, float alpha = 1.0", 2),
    "cholesky": ("Tensor x, bool upper = false", 1),
    "concat": ("Tensor[] x, Scalar axis = 0", 0),
    "erfinv": ("Tensor x", 1),
    "eye": ("Scalar num_rows, Scalar num_columns, DataType dtype, Place place", 0),
    "diagonal": ("Tensor x, int offset = 0, int axis1 = 0, int axis2 = 1", 1),
    "gather": ("Tensor x, Tensor index, Scalar axis = 0", 1),
    "gelu": ("Tensor x, bool approximate = false", 1),
    "i0": ("Tensor x", 1),
    "leaky_relu": ("Tensor x, float negative_slope = 0.02f", 2),  # the wheel has double
    "less_than": ("Tensor x, Tensor y", 0),
    "lgamma": ("Tensor x", 1),
    "relu": ("Tensor x", 2),
    "softmax": ("Tensor x, int axis", 1),
    "tile": ("Tensor x, IntArray repeat_times = {}", 2),
    "tril": ("Tensor x, int diagonal", 1),
}
WRONG = {
    "pad": ("Tensor x, int[] paddings, Scalar pad_value", 2),
    "prod": ("Tensor x, IntArray axis, bool keepdim, bool reduce_all", 1),
    "group_norm": (
        "Tensor x, Tensor scale, Tensor bias, float epsilon = 1e-5, int groups = -1,"
        ' str data_format = "NCHW"',
        1,
    ),
}
UNTESTED = {
    "read_file": ("str filename, DataType dtype, Place place", 0),
    "all_reduce": ("Tensor x, int ring_id = 0, int reduce_type = 0", 0),
    "trace": ("Tensor x, int offset", 0),
    "no_such_op": ("Tensor x", 0),
}
ON_DEVICE = dict.fromkeys(("tanh", "sin", "cos", "exp"), ("Tensor x", 1))
OTHER = {"shuffle_channel": ("Tensor x, int group = 1", 0), "rsqrt": ("Tensor x", 1)}

SAMPLES = """\
from phi_sim.testing import register_reference, register_samples

register_samples("rsqrt", derive=False)(lambda: [{"x": [4.0, 16.0]}])
register_reference("rsqrt")(lambda x: x**-0.5)
"""


def write_spec(folder, ops):
    forward, backward = [], []
    for name, (args, order) in ops.items():
        keys = "optional : scale, bias\n" * (name == "group_norm")
        keys += "inplace : (x -> out)\n" * (name in ("relu", "tril"))
        keys += f"backward : {name}_grad" * bool(order)
        forward.append(specs.op(name, args, more=keys))
        if order:
            line, more = (
                f"{name} ({args}) -> Tensor(out)",
                f"backward : {name}_double_grad",
            )
            given = "Tensor x, Tensor out_grad"
            backward.append(
                specs.grad(line, given, more=more * (order > 1), name=f"{name}_grad")
            )
        if order > 1:
            backward.append(
                specs.grad(
                    f"{name}_grad (Tensor x, Tensor grad_out) -> Tensor(grad_x)",
                    "Tensor grad_x_grad",
                    "Tensor(grad_out_grad)",
                    name=f"{name}_double_grad",
                    kernel=f"func : {name}_grad",
                )
            )
    files = specs.spec("".join(forward), backward="".join(backward))
    return specs.write(folder, files)


def run(folder, *flags):
    command = ["test", str(folder), "--paddle", sys.executable, "--jobs", "1"]
    with redirect_stdout(io.StringIO()) as printed:
        code = main([*command, "--format", "json", *flags])
    return code, {row["op"]: row for row in json.loads(printed.getvalue())}


def errors(row):
    return [finding for finding in row["findings"] if finding["severity"] == "error"]


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = write_spec(
        tmp_path_factory.mktemp("spec"), RIGHT | WRONG | UNTESTED | OTHER
    )
    (folder / "own_samples.py").write_text(SAMPLES)
    (folder / "pyproject.toml").write_text('[tool.opgen]\nsamples = ["own_samples"]\n')
    code, rows = run(folder)
    assert code == 1
    return rows


def test_right_ops_pass_to_the_order_that_the_yaml_has(rows):
    found = {name: (rows[name]["status"], rows[name]["order"]) for name in RIGHT}
    assert found == {name: ("ok", order) for name, (_, order) in RIGHT.items()}


@pytest.mark.parametrize(
    ("name", "message", "given"),
    [
        ("pad", "gradient of order 2", "pad_value=2"),
        ("prod", "imaginary part", "complex128"),
        ("group_norm", "gradient of order 1", "scale=None; bias=None"),
    ],
)
def test_known_faults_are_found(rows, name, message, given):
    (failure,) = errors(rows[name])
    assert failure["check"] == "gradients"
    assert message in failure["message"] and given in failure["input"]


def test_a_reproducer_fails_without_opgen(rows):
    script = errors(rows["group_norm"])[0]["reproducer"]
    assert "phi_sim" not in script and "standalone" not in script
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True
    )
    assert done.returncode == 1 and "Not equal to tolerance" in done.stderr


@pytest.mark.parametrize(
    ("name", "reason", "is_skipped"),
    [
        ("read_file", "it reads or writes files", True),
        ("all_reduce", "it communicates with other processes", True),
        ("trace", "in Paddle 3.3.1 it has `number axis1`, `number axis2`", False),
        ("no_such_op", "Paddle 3.3.1 has no eager function", False),
    ],
)
def test_an_op_that_is_not_called_says_why(rows, name, reason, is_skipped):
    assert (rows[name]["status"], rows[name]["skipped"]) == ("untested", is_skipped)
    assert reason in rows[name]["findings"][0]["message"]


@pytest.mark.skipif(sys.platform != "linux", reason="only glibc fills new memory")
def test_unwritten_memory_is_a_warning_of_its_own_kind(rows):
    findings = rows["shuffle_channel"]["findings"]
    (warning,) = (found for found in findings if found["check"] == "invalid-input")
    assert (
        warning["severity"] == "warning" and "nothing has written" in warning["message"]
    )


def test_the_projects_samples_take_precedence(rows):
    assert (rows["rsqrt"]["status"], rows["rsqrt"]["samples"]) == ("ok", 1)


def test_a_device_is_compared_with_the_cpu(tmp_path, monkeypatch):
    for name, value in toy_device.environment().items():
        monkeypatch.setenv(name, value)
    code, rows = run(write_spec(tmp_path, ON_DEVICE), "--device", "toy")
    assert code == 1 and (rows["tanh"]["status"], rows["tanh"]["order"]) == ("ok", 1)
    assert "on the CPU, out has" in errors(rows["cos"])[0]["message"]
    assert "gradient of order 1" in errors(rows["sin"])[0]["message"]
    assert rows["exp"]["status"] == "untested"
    assert "no kernel on toy" in rows["exp"]["findings"][0]["message"]


def test_a_missing_interpreter_is_wrong_usage(tmp_path, capsys):
    folder = write_spec(tmp_path, OTHER)
    assert main(["test", str(folder), "--paddle", str(tmp_path / "python")]) == 2
    assert "cannot load Paddle in" in capsys.readouterr().err


SHOW = """
for code in sys.argv[1:]:
    paddle.set_grad_enabled(True)
    *steps, last = code.split("; ")
    exec("; ".join(steps))
    try:
        result = eval(last)
        print(None if result is None else complex(result.numpy().item()))
    except ValueError:
        print("error")
"""


def test_the_faults_in_the_docs_are_as_described():
    page = (specs.ROOT / "docs/testing-paddle.md").read_text("utf-8")
    definitions = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    faults = re.findall(r"\| `([^`]+)` \| (\S+) \| (\S+) \|$", page, re.MULTILINE)
    command = [sys.executable, "-c", f"import sys\n{definitions}{SHOW}"]
    printed = subprocess.check_output(command + [f[0] for f in faults], text=True)
    assert len(faults) > 20
    for (code, gives, correct), result in zip(faults, printed.split(), strict=True):
        if gives == "garbage":
            assert complex(result) != complex(correct), code
        elif gives in ("None", "error"):
            assert result == gives, code
        else:
            assert complex(result) == pytest.approx(complex(gives), abs=1e-3), code
