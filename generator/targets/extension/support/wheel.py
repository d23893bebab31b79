"""Packing the package with its library, so that it installs with no compiler."""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib import metadata
from pathlib import Path

import paddle

from .build import PACKAGE, PADDLE
from .library import Library

_SETUP = """\
from setuptools import find_packages, setup

setup(
    name={name!r},
    version={version!r},
    packages=find_packages(),
    package_data={{"": ["*.so", "py.typed"]}},
    python_requires=">=3.10",
    install_requires=[{paddle!r}, "setuptools"],
)
"""


def main(library: Library) -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {PACKAGE.name}")
    wheel = parser.add_subparsers(required=True, dest="command").add_parser(
        "wheel", help=f"build a wheel that is imported as {library.name}"
    )
    wheel.add_argument("-o", "--output", type=Path, default=Path("dist"), metavar="DIR")
    wheel.add_argument("--version", default="0.1.0")
    args = parser.parse_args()
    print(f"wrote {build_wheel(library, args.version, args.output)}")


def build_wheel(library: Library, version: str, output: Path) -> Path:
    distribution = metadata.packages_distributions()["paddle"][0]
    requirement = f"{distribution}=={paddle.__version__}"
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch, library.name)
        shutil.copytree(PACKAGE, package, ignore=shutil.ignore_patterns("__*cache__"))
        (package / "py.typed").touch()
        shutil.copy(library.path(), package / f"paddle-{PADDLE}.so")
        setup = _SETUP.format(name=library.name, version=version, paddle=requirement)
        Path(scratch, "setup.py").write_text(setup)
        done = subprocess.run(
            [sys.executable, "setup.py", "bdist_wheel", "-p", sysconfig.get_platform()],
            cwd=scratch,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            cause = done.stderr.splitlines()[-1]
            if "'bdist_wheel'" in cause:
                cause = "it is older than 70.1; run `pip install -U setuptools`"
            sys.exit(f"setuptools made no wheel: {cause}")
        (wheel,) = Path(scratch, "dist").iterdir()
        output.mkdir(parents=True, exist_ok=True)
        return Path(shutil.copy(wheel, output))
