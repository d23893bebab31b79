"""The signature files against the headers in the paddlepaddle wheel."""

import importlib.util
import shutil
from pathlib import Path

import pytest

from generator.commands import main
from tests.support.projects import run
from tests.support.specs import BLEND, SHARED, needs_shared, write

PADDLE = importlib.util.find_spec("paddle")

pytestmark = pytest.mark.skipif(
    not (PADDLE and shutil.which("g++") and Path("/usr/include/glog").is_dir()),
    reason="needs the peers extra, g++ and libgoogle-glog-dev",
)


def compile_signatures(spec, out):
    assert main(["generate", str(spec), "-o", str(out), "--target", "cpp"]) == 0
    include = Path(PADDLE.origin).with_name("include")
    flags = [
        "-std=c++17",
        "-fsyntax-only",
        "-w",
        f"-I{include}",
        f"-I{include}/third_party",
    ]
    files = sorted(out.glob("*sig.cc"))
    run("g++", *flags, *files, cwd=out)
    return len(files)


def test_a_small_spec(tmp_path):
    assert compile_signatures(write(tmp_path, BLEND), tmp_path / "cpp") == 1


@needs_shared
@pytest.mark.parametrize("release", ["2.6.2", "3.0-dev"])
def test_paddles_own(tmp_path, release):
    assert compile_signatures(SHARED / "paddle" / release, tmp_path) == 4
