"""Time whole `opgen generate` processes against loading the same YAML with PyYAML.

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

from generator.reading.folder import DiskFolder, find_files

BASELINE = """
import sys, yaml
for path in sys.argv[1:]:
    with open(path, encoding="utf-8") as file:
        yaml.load(file, yaml.SafeLoader)
"""
COPIES = 10
# Where an op's name stands: after these keys, in brackets, and in these lists.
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
        cases: dict[str, Callable[[], Cost]] = {
            "baseline: SafeLoader": lambda: run("-c", BASELINE, *paths),
            "generate": lambda: generate(args.spec),
            "generate --target cpp": lambda: generate(args.spec, "cpp"),
            "check": lambda: run("-m", "generator", "check", args.spec),
            f"generate, {COPIES} times the ops": lambda: generate(Path(larger)),
        }
        # In turns, so that a busy spell of the machine falls on all of them.
        rounds = [[case() for case in cases.values()] for _ in range(args.rounds)]
    best = [min(costs) for costs in zip(*rounds, strict=True)]
    print(f"{'':30}{'seconds':>9}{'of baseline':>13}{'peak MB':>9}")
    for name, cost in zip(cases, best, strict=True):
        ratio = cost.seconds / best[0].seconds
        print(f"{name:30}{cost.seconds:9.2f}{ratio:13.2f}{cost.megabytes:9.0f}")
    growth = best[-1].seconds / best[1].seconds
    print(f"{COPIES} times the ops take {growth:.1f} times as long")


if __name__ == "__main__":
    main()
