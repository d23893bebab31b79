"""Time whole `opgen generate` and `check` processes against loading the same YAML with PyYAML.

usage: python benchmarks/generate.py PADDLE_YAML_FOLDER [--rounds N]
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from generator.dialect.reading.files import SET_OF_ROLE, find_files
from generator.dialect.views import SETS_OF
from generator.folders import DiskFolder

BASELINE = """
import sys, yaml
for path in sys.argv[1:]:
    with open(path, encoding="utf-8") as file:
        yaml.load(file, yaml.SafeLoader)
"""
COPIES = 10
LOAD = "load the program view's files"
# An op's name appears after these keys, and in the lists of these compat keys.
_NAMING_KEYS = "op|backward_op|backward|forward|invoke"
_LISTING_KEYS = "op|backward|manual_signature"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(*command: str | Path) -> Cost:
    start = time.perf_counter()
    silent = subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, *command], stdout=silent, stderr=silent)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(time.perf_counter() - start, usage.ru_maxrss / unit)


def generate(spec: Path, target: str = "python") -> Cost:
    with tempfile.TemporaryDirectory() as out:
        return run("-m", "generator", "generate", spec, "-o", out, "--target", target)


def check(spec: Path) -> Cost:
    return run("-m", "generator", "check", spec)


def renamed(text: str, prefix: str, is_compat: bool) -> str:
    """A copy of a spec file in which every op has another name."""

    def every_name(match: re.Match[str]) -> str:
        return match[1] + re.sub(r"\b(?=\w)", prefix, match[2])

    if not is_compat:
        text = re.sub(r"(?m)^(- )(?=\w+\s*$)", rf"\1{prefix}", text)  # an exclude list
        return re.sub(rf"(?m)^([- ] (?:{_NAMING_KEYS}) *: *)", rf"\1{prefix}", text)
    text = re.sub(rf"(?m)^([- ] (?:{_LISTING_KEYS}) *:)(.*)", every_name, text)
    return re.sub(r"(?m)^( +)(\w+)(?= *: *Get\w+KernelType)", every_name, text)


def multiply(spec: Path, files: dict[str, str], folder: Path) -> None:
    for role, name in files.items():
        text = (spec / name).read_text("utf-8") + "\n"
        copies = (renamed(text, f"c{n}_", role == "op_compat") for n in range(COPIES))
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(copies), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path)
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    files = find_files(DiskFolder(args.spec), [])
    with tempfile.TemporaryDirectory() as larger:
        multiply(args.spec, files, Path(larger))
        paths = [args.spec / name for name in files.values()]
        printed = [
            args.spec / name
            for role, name in files.items()
            if SET_OF_ROLE.get(role, "main") in SETS_OF["program"]
        ]
        # Each case, with the case that it is divided by.
        cases: dict[str, tuple[Callable[[], Cost], str]] = {
            "start Python": (lambda: run("-c", "pass"), ""),
            "--version": (lambda: run("-m", "generator", "--version"), "start Python"),
            LOAD: (lambda: run("-c", BASELINE, *printed), ""),
            "generate": (lambda: generate(args.spec), LOAD),
            "generate --target cpp": (lambda: generate(args.spec, "cpp"), LOAD),
            f"generate, {COPIES} times the ops": (
                lambda: generate(Path(larger)),
                "generate",
            ),
            "load all files": (lambda: run("-c", BASELINE, *paths), ""),
            "check": (lambda: check(args.spec), "load all files"),
            f"check, {COPIES} times the ops": (lambda: check(Path(larger)), "check"),
        }
        # The cases take turns, so that other load on the machine affects them all.
        rounds = [[case() for case, _ in cases.values()] for _ in range(args.rounds)]
    best = dict(zip(cases, map(min, zip(*rounds, strict=True)), strict=True))
    print(f"{'':32}{'seconds':>9}{'peak MB':>9}{'ratio':>7}")
    for name, (_, peer) in cases.items():
        cost = best[name]
        ratio = f"{cost.seconds / best[peer].seconds:7.2f} of: {peer}" if peer else ""
        print(f"{name:32}{cost.seconds:9.3f}{cost.megabytes:9.0f}{ratio}")


if __name__ == "__main__":
    main()
