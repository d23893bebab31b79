"""Time `opgen server` from an edit to its diagnostics, against a whole `opgen check`.

usage: python benchmarks/server.py PADDLE_YAML_FOLDER [--sources DIR] [--edits N]
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import median, quantiles

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.editor import Editor

# Each takes the text of one entry and a new number.
EDITS: dict[str, Callable[[str, int], str]] = {
    "a changed word": lambda entry, n: entry.replace("InferMeta", f"InferMeta{n}"),
    "an added line": lambda entry, n: entry.replace("\n", f"\n  doc : {n}\n", 1),
    "a renamed op": lambda entry, n: re.sub(
        r"(op *: *\w+)", rf"\g<1>{n}", entry, count=1
    ),
    "half-typed YAML": lambda entry, n: entry.replace("\n", f"\n  view : [x{n}\n", 1),
}


def check_seconds(spec: Path) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "generator", "check", str(spec)]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
    return time.perf_counter() - start


def edit_seconds(editor: Editor, path: Path, text: str) -> float:
    start = time.perf_counter()
    editor.type(path, text)
    while editor.receive()["params"]["uri"] != path.as_uri():  # it is published last
        pass
    seconds = time.perf_counter() - start
    editor.settle()
    return seconds


def megabytes(editor: Editor) -> float:
    command = ["ps", "-o", "rss=", "-p", str(editor.process.pid)]
    return int(subprocess.check_output(command)) / 1024


def measure(spec: Path, edits: int, has_sources: bool) -> None:
    editor, path, random = Editor(spec), spec / "ops.yaml", Random(0)
    header, *entries = re.split(r"(?m)^(?=- op)", path.read_text("utf-8"))
    editor.type(path)
    place = "func : |AccuracyInferMeta"
    editor.wait_until(lambda: not has_sources or editor.ask("definition", path, place))
    editor.settle()
    times: dict[str, list[float]] = {name: [] for name in EDITS}
    memory, checks = [], []
    for number in range(edits):
        # Each edit also takes back the one before it, so two entries change.
        name, edited = [*EDITS][number % len(EDITS)], [*entries]
        index = random.randrange(len(entries))
        edited[index] = EDITS[name](entries[index], number)
        times[name].append(edit_seconds(editor, path, header + "".join(edited)))
        if (number + 1) % (edits // 5) == 0:
            memory.append(f"{number + 1}: {megabytes(editor):.1f}")
            checks.append(check_seconds(spec))  # in turns, so both see the same load
    editor.quit()
    whole = median(checks)
    print(f"a whole `opgen check`: {whole * 1000:.0f} ms")
    print(f"{'':18}{'median ms':>10}{'90% ms':>8}{'check / median':>16}")
    for name, seconds in times.items():
        usual, slow = median(seconds), quantiles(seconds, n=10)[-1]
        print(f"{name:18}{usual * 1000:10.1f}{slow * 1000:8.1f}{whole / usual:16.1f}")
    print(f"resident MB after each number of edits: {', '.join(memory)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path)
    parser.add_argument("--sources", type=Path, help="Paddle's paddle/phi folder")
    parser.add_argument("--edits", type=int, default=1000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        spec = Path(scratch, "spec")
        shutil.copytree(args.spec, spec, copy_function=shutil.copyfile)
        sources = [str(args.sources.resolve())] if args.sources else []
        settings = f"[tool.opgen]\nsources = {json.dumps(sources)}\n"
        Path(scratch, "pyproject.toml").write_text(settings + 'spec = "spec"\n')
        measure(spec, args.edits, bool(sources))


if __name__ == "__main__":
    main()
