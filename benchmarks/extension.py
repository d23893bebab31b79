"""Time the scaffold's extension beside a hand-written custom op with the same kernel.

usage: python benchmarks/extension.py [--builds N] [--rounds N]

Each runs in processes of its own, since every custom op that Paddle has loaded slows
the calls of all the others.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from generator.scaffold import create_project

HAND_WRITTEN = """
#include <cmath>

#include "paddle/extension.h"

std::vector<paddle::Tensor> SineWave(const paddle::Tensor& x, float frequency) {
  paddle::Tensor out = paddle::empty_like(x);
  PD_DISPATCH_FLOATING_TYPES(x.type(), "sine_wave", ([&] {
    const data_t* x_data = x.data<data_t>();
    const data_t rate = frequency;
    data_t* out_data = out.data<data_t>();
    for (int64_t i = 0, size = x.numel(); i < size; ++i) {
      out_data[i] = std::sin(rate * x_data[i]);
    }
  }));
  return {out};
}

std::vector<paddle::Tensor> SineWaveGrad(const paddle::Tensor& x,
                                         const paddle::Tensor& out_grad,
                                         float frequency) {
  paddle::Tensor x_grad = paddle::empty_like(x);
  PD_DISPATCH_FLOATING_TYPES(x.type(), "sine_wave_grad", ([&] {
    const data_t* x_data = x.data<data_t>();
    const data_t* out_grad_data = out_grad.data<data_t>();
    const data_t rate = frequency;
    data_t* x_grad_data = x_grad.data<data_t>();
    for (int64_t i = 0, size = x.numel(); i < size; ++i) {
      x_grad_data[i] = out_grad_data[i] * rate * std::cos(rate * x_data[i]);
    }
  }));
  return {x_grad};
}

PD_BUILD_OP(sine_wave)
    .Inputs({"X"})
    .Outputs({"Out"})
    .Attrs({"frequency: float"})
    .SetKernelFn(PD_KERNEL(SineWave));

PD_BUILD_GRAD_OP(sine_wave)
    .Inputs({"X", paddle::Grad("Out")})
    .Outputs({paddle::Grad("X")})
    .Attrs({"frequency: float"})
    .SetKernelFn(PD_KERNEL(SineWaveGrad));
"""
IMPORTS = (
    "from paddle.utils.cpp_extension import load\n"
    "sine_wave = load('hand_written', ['hand_written.cc']).sine_wave\n",
    "from generated import sine_wave\n",
)
# It times one case for each line that it reads.
CALLS = """
import sys, timeit, paddle

small, large = paddle.ones([2]), paddle.ones([1000, 1000])
learning = paddle.to_tensor([1.0, 1.0], stop_gradient=False)
assert abs(sine_wave(small, 2.0)[0].item() - 0.9093) < 1e-4
for line in sys.stdin:
    statement, count = line.rsplit(None, 1)
    seconds = timeit.timeit(statement, number=int(count), globals=globals())
    print("seconds", seconds / int(count), flush=True)
"""
CASES = {
    "call, 2 elements": "sine_wave(small, 2.0) 50",
    "call that records a gradient": "sine_wave(learning, 2.0) 50",
    "call under no_grad": "with paddle.no_grad(): sine_wave(learning, 2.0) 50",
    "call and backward": "sine_wave(learning, 2.0).backward() 10",
    "call, a million elements": "sine_wave(large, 2.0) 1",
}


def start(code: str, project: Path, builds: Path) -> subprocess.Popen[str]:
    builds.mkdir(exist_ok=True)
    return subprocess.Popen(
        [sys.executable, "-W", "ignore", "-c", code],
        cwd=project,
        env=os.environ | {"PADDLE_EXTENSION_DIR": str(builds)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def time_import(code: str, project: Path, builds: Path) -> float:
    began = time.perf_counter()
    process = start(code, project, builds)
    output, _ = process.communicate()
    if process.returncode:
        raise SystemExit(output)
    return time.perf_counter() - began


def time_call(process: subprocess.Popen[str], case: str) -> float:
    assert process.stdin and process.stdout
    print(case, file=process.stdin, flush=True)
    other_lines = []
    for line in process.stdout:
        if line.startswith("seconds "):
            return float(line.split()[1])
        other_lines.append(line)
    raise SystemExit("".join(other_lines))


def print_row(name: str, pairs: list[list[float]]) -> None:
    """Each pair is the hand-written op's time and ours, taken one after the other."""
    times = [median(side) for side in zip(*pairs, strict=True)]
    unit, scale = ("s", 1) if times[0] > 0.1 else ("µs", 1e6)
    cells = " | ".join(f"{each * scale:.1f} {unit}" for each in times)
    ratio = median(ours / theirs for theirs, ours in pairs)
    print(f"| {name} | {cells} | {ratio:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--builds", type=int, default=3)
    parser.add_argument("--rounds", type=int, default=300)
    args = parser.parse_args()
    print("| | hand-written | generated | ratio |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "my_ops")
        create_project(project, "extension")
        (project / "hand_written.cc").write_text(HAND_WRITTEN)
        folders = [Path(scratch, f"builds_{count}") for count in range(args.builds)]
        for name in ("first import, which builds", "later import"):
            print_row(
                name,
                [[time_import(code, project, f) for code in IMPORTS] for f in folders],
            )
        sides = [start(code + CALLS, project, folders[0]) for code in IMPORTS]
        for name, case in CASES.items():
            rounds = range(args.rounds)
            print_row(name, [[time_call(side, case) for side in sides] for _ in rounds])
        for side in sides:
            side.communicate()


if __name__ == "__main__":
    main()
