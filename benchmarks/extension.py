"""Time the scaffold's extension beside a hand-written custom op with the same kernel.

usage: python benchmarks/extension.py [--builds N] [--rounds N]

Each runs in processes of its own, since every custom op that Paddle has loaded slows
the calls of all the others.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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
IMPORTS = {
    "hand-written": (
        "from paddle.utils.cpp_extension import load\n"
        "sine_wave = load('hand_written', ['hand_written.cc']).sine_wave\n"
    ),
    "generated": "from generated import sine_wave\n",
}
CALLS = """
import json, timeit, paddle

small, large = paddle.ones([2]), paddle.ones([1000, 1000])
learning = paddle.to_tensor([1.0, 1.0], stop_gradient=False)
assert abs(sine_wave(small, 2.0)[0].item() - 0.9093) < 1e-4

def unrecorded():
    with paddle.no_grad():
        sine_wave(learning, 2.0)

cases = {
    "call, 2 elements": (lambda: sine_wave(small, 2.0), 1000),
    "call that records a gradient": (lambda: sine_wave(learning, 2.0), 1000),
    "call under no_grad": (unrecorded, 1000),
    "call and backward": (lambda: sine_wave(learning, 2.0).backward(), 200),
    "call, a million elements": (lambda: sine_wave(large, 2.0), 1),
}
print(json.dumps({
    name: min(timeit.repeat(call, number=number, repeat=30)) / number
    for name, (call, number) in cases.items()
}))
"""


def run(code: str, project: Path, builds: Path) -> tuple[float, str]:
    """The seconds that a whole process takes, and what it prints."""
    builds.mkdir(exist_ok=True)
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=project,
        env=os.environ | {"PADDLE_EXTENSION_DIR": str(builds)},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    return time.perf_counter() - start, done.stdout


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--builds", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    best: dict[str, dict[str, float]] = {}

    def note(case: str, side: str, seconds: float) -> None:
        times = best.setdefault(case, {})
        times[side] = min(seconds, times.get(side, seconds))

    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "my_ops")
        create_project(project, "extension")
        (project / "hand_written.cc").write_text(HAND_WRITTEN)
        for count in range(args.builds):
            builds = Path(scratch, f"builds_{count}")
            for side, code in IMPORTS.items():
                note("first import, which builds", side, run(code, project, builds)[0])
        for _ in range(args.rounds):
            for side, code in IMPORTS.items():
                note("later import", side, run(code, project, builds)[0])
                printed = run(code + CALLS, project, builds)[1].splitlines()[-1]
                for case, seconds in json.loads(printed).items():
                    note(case, side, seconds)

    print("| | hand-written | generated | ratio |\n| --- | --- | --- | --- |")
    for case, times in best.items():
        theirs, ours = times["hand-written"], times["generated"]
        unit, scale = ("s", 1) if theirs > 0.1 else ("µs", 1e6)
        cells = " | ".join(f"{each * scale:.1f} {unit}" for each in (theirs, ours))
        print(f"| {case} | {cells} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
