import re
import shutil

import pytest

from tests.support.extensions import needs_paddle
from tests.support.projects import ROOT, opgen, python


def numbers(output, after):
    return [float(each) for each in re.findall(rf"{after} (-?[\d.]+\d)", output)]


@needs_paddle
def test_the_readmes_commands_train_save_and_serve(tmp_path):
    folder = shutil.copytree(ROOT / "examples/rms_norm", tmp_path / "rms_norm")
    commands = re.findall(
        r"(?m)^(opgen|python) (.*)", (folder / "README.md").read_text()
    )
    printed = {
        words: {"opgen": opgen, "python": python}[program](
            *words.split(), cwd=folder, PADDLE_EXTENSION_DIR=str(tmp_path / "built")
        ).stdout
        for program, words in commands
    }
    assert "ok     rms_norm: 3 samples, gradients to order 1\n" in printed["test"]
    in_numpy = numbers(printed["train.py --numpy"], "loss")
    in_cpp = numbers(printed["train.py"], "loss")
    assert in_cpp[:2] == pytest.approx(in_numpy[:2], abs=2e-4)
    assert max(in_cpp[-1], in_numpy[-1]) < in_cpp[0] / 100
    served = printed["serve.py"]
    assert numbers(served, "says") == pytest.approx([1.26, -0.48], abs=0.1)
