"""Time `opgen check --sources --since` with one changed file, against `--sources` alone.

usage: python benchmarks/check.py PADDLE_CHECKOUT [--rounds N]
"""

from __future__ import annotations

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path


def committed_copy(sources: Path, copy: Path) -> None:
    """A repository with the sources, and one commit."""
    shutil.copytree(sources, copy / sources.name, copy_function=shutil.copyfile)
    git = ["git", "-c", "user.name=opgen", "-c", "user.email=opgen@example.invalid"]
    for words in (["init"], ["add", "--force", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *words], cwd=copy, check=True, capture_output=True)


def with_change(path: Path, old: str, new: str, *words: str | Path) -> float:
    """The cost of a check while the file differs from HEAD."""
    text = path.read_text("utf-8")
    path.write_text(text.replace(old, new), "utf-8")
    seconds = cpu_seconds(*words, "--since", "HEAD")
    path.write_text(text, "utf-8")
    return seconds


def cpu_seconds(*words: str | Path) -> float:
    """Of one `opgen check`, including git. Paddle's own tree has errors, so it may fail."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "generator", "check", *words]
    done = subprocess.run(command, capture_output=True, text=True)
    if "entries resolved" not in done.stdout:
        raise SystemExit(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        copy = Path(temporary)
        committed_copy(args.checkout / "paddle", copy)
        spec = next(copy.glob("paddle/phi/*/yaml/ops.yaml")).parent
        check = spec, "--sources", copy / "paddle"
        kernel = next(copy.rglob("cpu/tile_kernel.cc")), "float,", ""
        entry = spec / "ops.yaml", "func : TileInferMeta", "func : UnchangedInferMeta"
        cases = {
            "--sources": partial(cpu_seconds, *check),
            "--since, a kernel changed": partial(with_change, *kernel, *check),
            "--since, an entry changed": partial(with_change, *entry, *check),
        }
        # In turns, so that a busy period of the machine affects all of them.
        rounds = [[case() for case in cases.values()] for _ in range(args.rounds)]
    best = [min(costs) for costs in zip(*rounds, strict=True)]
    print(f"{'':26}{'CPU seconds':>12}{'ratio':>7}")
    for name, seconds in zip(cases, best, strict=True):
        print(f"{name:26}{seconds:12.2f}{seconds / best[0]:7.2f}")


if __name__ == "__main__":
    main()
