"""Time whole `opgen diff` processes against loading one side's YAML with PyYAML.

usage: python benchmarks/diff.py PADDLE_YAML_FOLDER [--rounds N]
"""

from __future__ import annotations

import argparse
import itertools
import re
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from generate import BASELINE, COPIES, Cost, multiply, run

from generator.dialect.reading.files import find_files
from generator.folders import DiskFolder


def edited(spec: Path, copy: Path, every: int) -> Path:
    """A copy in which one entry of so many has another infer-meta function."""
    shutil.copytree(spec, copy, copy_function=shutil.copyfile)
    counter = itertools.count()
    for path in sorted(copy.rglob("*.yaml")):
        text = re.sub(
            r"InferMeta\b",
            lambda found: found[0] + "2" * (next(counter) % every == 0),
            path.read_text("utf-8"),
        )
        path.write_text(text, "utf-8")
    return copy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    files = find_files(DiskFolder(args.spec), [])
    diff = partial(run, "-m", "generator", "diff")
    with tempfile.TemporaryDirectory() as temporary:
        scratch, larger = Path(temporary), Path(temporary, "larger")
        larger.mkdir()
        multiply(args.spec, files, larger)
        paths = [args.spec / name for name in files.values()]
        cases: dict[str, Callable[[], Cost]] = {
            "baseline: SafeLoader": partial(run, "-c", BASELINE, *paths),
            "1 in 50 entries changed": partial(
                diff, args.spec, edited(args.spec, scratch / "few", 50)
            ),
            "every entry changed": partial(
                diff, args.spec, edited(args.spec, scratch / "all", 1)
            ),
            f"1 in 50, {COPIES} times the ops": partial(
                diff, larger, edited(larger, scratch / "many", 50)
            ),
        }
        # In turns, so that a busy spell of the machine falls on all of them.
        rounds = [[case() for case in cases.values()] for _ in range(args.rounds)]
    best = [min(costs) for costs in zip(*rounds, strict=True)]
    print(f"{'':30}{'seconds':>9}{'of baseline':>13}{'peak MB':>9}")
    for name, cost in zip(cases, best, strict=True):
        ratio = cost.seconds / best[0].seconds
        print(f"{name:30}{cost.seconds:9.2f}{ratio:13.2f}{cost.megabytes:9.0f}")


if __name__ == "__main__":
    main()
