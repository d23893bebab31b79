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

LOAD, FEW = "load one side with PyYAML", "1 in 50 entries changed"


def changed(spec: Path, copy: Path, every: int) -> Callable[[], Cost]:
    """A diff with a copy in which one entry in `every` has another infer-meta function."""
    shutil.copytree(spec, copy, copy_function=shutil.copyfile)
    counter = itertools.count()
    for path in sorted(copy.rglob("*.yaml")):
        text = re.sub(
            r"InferMeta\b",
            lambda found: found[0] + "2" * (next(counter) % every == 0),
            path.read_text("utf-8"),
        )
        path.write_text(text, "utf-8")
    return partial(run, "-m", "generator", "diff", spec, copy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    files = find_files(DiskFolder(args.spec), [])
    with tempfile.TemporaryDirectory() as temporary:
        scratch, larger = Path(temporary), Path(temporary, "larger")
        larger.mkdir()
        multiply(args.spec, files, larger)
        paths = [args.spec / name for name in files.values()]
        # Each case, with the one that it is measured against.
        cases = {
            LOAD: (partial(run, "-c", BASELINE, *paths), LOAD),
            FEW: (changed(args.spec, scratch / "few", 50), LOAD),
            "every entry changed": (changed(args.spec, scratch / "all", 1), LOAD),
            f"1 in 50, {COPIES} times the ops": (
                changed(larger, scratch / "many", 50),
                FEW,
            ),
        }
        # The cases take turns, so that other load on the machine affects them all.
        rounds = [[case() for case, _ in cases.values()] for _ in range(args.rounds)]
    best = dict(zip(cases, map(min, zip(*rounds, strict=True)), strict=True))
    print(f"{'':30}{'seconds':>9}{'peak MB':>9}{'ratio':>7}")
    for name, (_, peer) in cases.items():
        seconds, megabytes = best[name]
        ratio = seconds / best[peer].seconds
        print(f"{name:30}{seconds:9.2f}{megabytes:9.0f}{ratio:7.2f} of: {peer}")


if __name__ == "__main__":
    main()
