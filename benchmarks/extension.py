"""Time generated ops beside hand-written custom ops with the same kernels.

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

from generator.project import load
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
CALLS = """
import paddle

small, large = paddle.ones([2]), paddle.ones([1000, 1000])
learning = paddle.to_tensor([1.0, 1.0], stop_gradient=False)
assert abs(sine_wave(small, 2.0)[0].item() - 0.9093) < 1e-4
"""
# It times one case for each line that it reads.
TIMER = """
import sys, timeit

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

# An op that writes the first row of a cache in place.
CACHE_FILES = {
    "pyproject.toml": """
[tool.opgen]
target = "extension"
extension-sources = ["kernel.cc"]
""",
    "ops.yaml": """
- op : write_row
  args : (Tensor cache, Tensor row)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [cache]}
  kernel : {func : write_row}
  inplace : (cache -> out)
""",
    "kernel.cc": """
namespace phi {
template <typename T, typename Context>
void WriteRowKernel(const Context& dev_ctx, const DenseTensor& cache,
                    const DenseTensor& row, DenseTensor* out) {
  std::copy_n(row.data<T>(), row.numel(), dev_ctx.template Alloc<T>(out));
}
}  // namespace phi

PD_REGISTER_KERNEL(write_row, CPU, ALL_LAYOUT, phi::WriteRowKernel, float) {}
""",
    "hand_written.cc": """
#include "paddle/extension.h"

void WriteRow(paddle::Tensor& cache, const paddle::Tensor& row) {
  std::copy_n(row.data<float>(), row.numel(), cache.data<float>());
}

PD_BUILD_OP(write_row)
    .Inputs({"Cache", "Row"})
    .Outputs({"Out"})
    .SetInplaceMap({{"Cache", "Out"}})
    .SetKernelFn(PD_KERNEL(WriteRow));
""",
    # to_static needs the source of a model, so this is a file.
    "serving.py": """
import tempfile, paddle

class Model(paddle.nn.Layer):
    def forward(self, cache, row):
        return self.write_row(cache, row)[0]

def server(write_row):
    model, inputs = Model(), [paddle.zeros([4096, 4096]), paddle.ones([4096])]
    model.write_row = write_row
    with tempfile.TemporaryDirectory() as folder:
        paddle.jit.save(model, f"{folder}/model", inputs)
        config = paddle.inference.Config(f"{folder}/model.json", "")
        predictor = paddle.inference.create_predictor(config)
    assert predictor.run(inputs)[0].sum() == 4096
    return lambda: predictor.run(inputs)
""",
}
CACHE_IMPORTS = (
    "from paddle.utils.cpp_extension import load\n"
    "write_row = load('cache', ['hand_written.cc']).write_row\n",
    "from generated import write_row_ as write_row\n",
)
SERVE = "import serving; serve = serving.server(write_row)\n"
CACHE_CASES = {"update of a 64 MB cache in the predictor": "serve() 10"}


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
    cells = " | ".join(f"{value * scale:.1f} {unit}" for value in times)
    ratio = median(ours / theirs for theirs, ours in pairs)
    print(f"| {name} | {cells} | {ratio:.2f} |", flush=True)


def print_calls(
    setups: list[str], cases: dict[str, str], project: Path, builds: Path, rounds: int
) -> None:
    sides = [start(setup + TIMER, project, builds) for setup in setups]
    for name, case in cases.items():
        pairs = [[time_call(side, case) for side in sides] for _ in range(rounds)]
        print_row(name, pairs)
    for side in sides:
        side.communicate()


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
        setups = [code + CALLS for code in IMPORTS]
        print_calls(setups, CASES, project, folders[0], args.rounds)
        project = Path(scratch, "cache")
        project.mkdir()
        for name, text in CACHE_FILES.items():
            (project / name).write_text(text)
        load(project).generate().write()
        setups = [code + SERVE for code in CACHE_IMPORTS]
        print_calls(setups, CACHE_CASES, project, folders[0], args.rounds)


if __name__ == "__main__":
    main()
