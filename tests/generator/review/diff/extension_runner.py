"""Saves a model with one op of the package `generated`, and runs it with another.

The argument is a JSON object: for each case, the old function, its tensor arguments,
and the new function. The package has both, so one build serves every case.
"""

import json
import multiprocessing
import re
import sys
from pathlib import Path

import numpy as np
import paddle

import generated

paddle.enable_static()
FEED = {"x": np.float32([[-1, 4], [3, -2]]), "y": np.float32([[2, 1], [7, 5]])}


def save(prefix, function, arguments):
    program = paddle.static.Program()
    with paddle.static.program_guard(program):
        data = {name: paddle.static.data(name, [2, 2]) for name in FEED}
        tensors = [[data["x"]] if a == "[x]" else data.get(a) for a in arguments]
        results = getattr(generated, function)(*tensors)
        results = [*paddle.utils.flatten(results), data["x"] + data["y"]]
    executor = paddle.static.Executor(paddle.CPUPlace())
    feeds = list(data.values())
    paddle.static.save_inference_model(
        prefix, feeds, results, executor, program=program
    )


def run(prefix):
    executor = paddle.static.Executor(paddle.CPUPlace())
    program, _, fetched = paddle.static.load_inference_model(prefix, executor)
    results = executor.run(program, feed=FEED, fetch_list=fetched)
    Path(f"{prefix}.results").write_text(str([array.tolist() for array in results]))


def in_a_process(work, *arguments):
    """Some of these models crash Paddle."""
    process = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    process.start()
    process.join()


if __name__ == "__main__":
    for case, (old, arguments, new) in json.loads(sys.argv[1]).items():
        save(f"{case}.old", old, arguments)
        model = Path(f"{case}.old.json").read_text()
        Path(f"{case}.new.json").write_text(re.sub(rf"_{old}(?!\d)", f"_{new}", model))
        in_a_process(run, f"{case}.old")
        in_a_process(run, f"{case}.new")
