"""Build each of Paddle's entries as an extension, and compare it with Paddle's own op.

usage: python -m benchmarks.extension_parity FOLDER [NAME ...]

The entries are those of ../shared/paddle/3.0-dev, on the installed Paddle's kernels.
The arguments are the samples of `opgen test --paddle`. FOLDER keeps the projects for
the next run. The exit code is 1 if an op differs.
"""

from __future__ import annotations

import argparse
import importlib
import json
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any
from unittest import mock

import paddle
from paddle.jit.sot.utils import min_graph_size_guard

from generator.commands.installed import installed_suite
from generator.errors import SpecError
from generator.project import load
from phi_sim.testing.errors import Untestable
from tests.support.paddle_entries import (
    OP_FILES,
    SPEC,
    entries,
    needed_by,
    write_project,
)
from tests.support.parity import Comparison, comparisons

Arguments = list[tuple[str, Any]]  # each with its type in the YAML

BATCH = 100  # ops in one library
PADDLE_TOO = " (Paddle's own op fails this check too)"


def entry_at(path: str, line: int) -> str:
    before = "\n".join(Path(path).read_text().splitlines()[:line])
    return str(re.findall(r"(?m)^- \w+ ?: *(\w+)", before)[-1])


def obstacles(project: Path) -> dict[str, str]:
    """Generate and build. The result says what is wrong with each entry, by its name."""
    try:
        load(project).generate().write()
    except SpecError as error:
        errors = [found for found in error.findings if found.severity == "error"]
        return {entry_at(*e.location[:2]): f"refused: {e.message}" for e in errors}
    build = [sys.executable, "-c", "import generated"]
    done = subprocess.run(build, cwd=project, capture_output=True, text=True)
    if not done.returncode:
        return {}
    log = Path(done.stderr.rpartition("The full log is ")[2].strip()).read_text()
    found = re.findall(r"(?m)^mismatch\t(\w+)\t\w+\t(.*)", log)
    if not found:
        raise SystemExit(done.stderr)
    return {name: f"not in this Paddle: {why}" for name, why in found}


def build(project: Path, names: list[str]) -> dict[str, str]:
    """Build as many of these ops as possible, and say why each other one is left out."""
    project.mkdir(parents=True, exist_ok=True)
    record = project / "left_out.json"  # which saves a later run the failed builds
    left_out = json.loads(record.read_text()) if record.exists() else {}
    while True:
        write_project(project, [n for n in names if n not in left_out], OP_FILES)
        if not (found := obstacles(project)):
            return left_out
        for name in names:
            for entry in needed_by(name):
                if why := found.get(entry) or found.get(entry.removesuffix("_")):
                    left_out.setdefault(name, why)
        record.write_text(json.dumps(left_out, indent=1))


def enter(project: Path) -> None:
    """Prepare a worker process, and silence the logs of Paddle's passes."""
    sys.path.insert(0, str(project))
    warnings.simplefilter("ignore")
    paddle.disable_signal_handler()
    for stream in sys.stdout, sys.stderr:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def for_paddle(type: str, value: Any) -> Any:
    if type == "DataType":
        return getattr(paddle, value.name) if value else paddle.dtype.UNDEFINED
    if type == "Place":
        return paddle.CPUPlace()
    return list(value) if isinstance(value, tuple) else value


def checks(
    form: Comparison, in_programs: bool, folder: Path
) -> Iterator[tuple[str, Callable[[], None]]]:
    """Gradients are compared to the second order, as far as Paddle computes them."""
    yield "eager", partial(form.check_values, "eager")
    yield "strided", form.check_strided
    yield "no_grad", partial(form.check_no_grad, "eager")
    # In place, Paddle loses the second gradient through the overwritten input.
    top = 1 if form.name.endswith("_") else form.order
    orders = [
        order
        for order in range(1, top + 1)
        if form.has_gradient
        and not failure(partial(form.gradients, form.paddles, "eager", order))
    ]
    for order in orders:
        yield f"gradient {order}", partial(form.check_gradients, "eager", order)
    if in_programs:
        for mode in ("sot", "ast"):
            yield mode, partial(form.check_values, mode)
        if orders:
            yield "ast gradient", partial(form.check_gradients, "ast")
        if form.arrays:
            yield "saved", partial(form.check_saved, folder)


def failure(check: Callable[[], object]) -> str:
    try:
        check()
    except Exception as error:
        paddle.set_grad_enabled(True)  # an error in a grad op leaves it off
        return " ".join(str(error).split())[-300:] or repr(error)
    return ""


def differences(name: str, samples: list[Arguments]) -> dict[str, str]:
    """The first difference of each check. Programs get only the first sample."""
    package, found = importlib.import_module("generated"), {}
    with tempfile.TemporaryDirectory() as folder, min_graph_size_guard(0):
        for index, sample in enumerate(samples):
            arguments = [for_paddle(*argument) for argument in sample]
            for form in comparisons(package, name, arguments):
                for what, check in checks(form, index == 0, Path(folder)):
                    if text := failure(check):
                        with mock.patch.object(form, "ours", form.paddles):
                            what += PADDLE_TOO * bool(failure(check))
                        found.setdefault(f"{form.name}, {what}", f"#{index} {text}")
    return found


def samples_of(suite: Any, name: str) -> list[Arguments]:
    subject, provided = suite.prepare(name)
    types = [parameter.type for parameter in subject.op.parameters]
    return [
        list(zip(types, subject.arguments(sample).values(), strict=True))
        for sample in provided.samples()
    ]


def compare(project: Path, names: list[str], suite: Any) -> Iterator[tuple[str, str]]:
    """The verdict on each op, with details. A crash ends only a worker process."""
    context = multiprocessing.get_context("spawn")
    start = partial(ProcessPoolExecutor, 1, context, enter, (project,))
    worker = start()
    for name in names:
        try:
            found = worker.submit(differences, name, samples_of(suite, name)).result()
        except (Untestable, KeyError) as reason:
            yield "no samples", f"{name}: {reason}"
            continue
        except BrokenExecutor:
            found, worker = {name: "the process crashed"}, start()
        details = "".join(f"\n    {what}: {text}" for what, text in found.items())
        is_ours = any(not what.endswith(PADDLE_TOO) for what in found)
        yield "DIFFERS" if is_ours else "equal", name + details
    worker.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    args = parser.parse_args()
    every = [*entries("ops.yaml"), *entries("fused_ops.yaml")]
    suite = installed_suite(load(SPEC), sys.executable, 60, 0)()
    counts: Counter[str] = Counter()
    for first in range(0, len(every), BATCH):
        batch = every[first : first + BATCH]
        if not (names := [name for name in batch if name in (args.names or batch)]):
            continue
        project = args.folder.resolve() / f"ops_{first}"
        left_out = build(project, batch)
        skipped = [(*left_out[n].split(": ", 1), n) for n in names if n in left_out]
        for verdict, text in chain(
            ((verdict, f"{name}: {why}") for verdict, why, name in skipped),
            compare(project, [name for name in names if name not in left_out], suite),
        ):
            counts[verdict] += 1
            print(verdict, text, flush=True)
    suite.close()
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    sys.exit(bool(counts["DIFFERS"]))


if __name__ == "__main__":
    main()
