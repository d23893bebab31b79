import re
import shutil
from pathlib import Path

import pytest

from generator.commands import main
from tests.support import cuda
from tests.support.extensions import UNOPTIMIZED, needs_paddle
from tests.support.projects import ROOT, edit, opgen, python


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
            *words.split(),
            cwd=folder,
            PADDLE_EXTENSION_DIR=str(tmp_path),
            **UNOPTIMIZED,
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


@needs_paddle
@cuda.needs_nvcc
def test_the_cuda_kernels_compile_and_link(tmp_path):
    """The build goes as for a GPU wheel, up to loading: this wheel has no GPUContext."""
    folder = shutil.copytree(ROOT / "examples/rms_norm", tmp_path / "rms_norm")
    cuda.write_library_headers(folder)
    edit(folder / "pyproject.toml", '"csrc/rms_norm.cc", ', "")  # to save time
    edit(folder / "pyproject.toml", "-O3", "-O0")
    assert main(["generate", str(folder)]) == 0
    code = (
        "import paddle; paddle.is_compiled_with_cuda = lambda: True; import generated"
    )
    variables = {"PADDLE_EXTENSION_DIR": str(tmp_path), "CUDA_HOME": cuda.cuda_home()}
    done = python("-c", code, cwd=folder, check=False, **variables, **UNOPTIMIZED)
    *errors, last = done.stderr.partition("did not build:\n")[2].splitlines()
    assert len(errors) == 1, errors
    assert re.fullmatch("undefined symbol: .*(GPUContext|gpu::).*", errors[0])
    log = Path(last.removeprefix("The full log is ")).read_text()
    assert re.search(r"nvcc .*/rms_norm\.cu .* -O0", log)
