import sys
from importlib.util import find_spec

import pytest

from generator.errors import UsageError
from generator.evidence.wheel import installed_for


@pytest.mark.skipif(not find_spec("paddle"), reason="Paddle is not installed")
def test_the_installed_paddle_tells_its_ops_and_kernels():
    wheel = installed_for(sys.executable)
    tile = wheel.ops["tile"]
    assert tile.inputs["repeat_times_tensor"].flags == ["duplicable", "dispensable"]
    assert [(attr.type, attr.default) for attr in tile.attrs.values()] == [("INTS", [])]
    assert tile.has_grad and "tile_grad" in wheel.types.keys() & wheel.kernels
    assert wheel.types["top_k_v2_grad"] == "topk_grad"


@pytest.mark.parametrize(
    ("paddle", "cause"),
    [
        ("raise ImportError(\"No module named 'paddle'\")", "Paddle is not installed"),
        ("", "not Paddle 2.6 or later"),
        ("raise OSError('libcuda.so is missing')", "OSError: libcuda.so is missing"),
        ("import os; os._exit(3)", "exited with code 3"),
    ],
)
def test_a_failure_is_one_line(paddle, cause, tmp_path, monkeypatch):
    (tmp_path / "paddle.py").write_text(paddle)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(UsageError, match=cause) as refusal:
        installed_for(sys.executable)
    assert "\n" not in str(refusal.value)


def test_a_path_that_is_no_program_is_refused(tmp_path):
    with pytest.raises(UsageError, match="give the path of a Python interpreter"):
        installed_for(str(tmp_path))
