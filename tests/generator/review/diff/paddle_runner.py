"""`save PREFIX` saves a small model with Paddle. `run PREFIX...` runs edited copies.

With patch_folder.cc preloaded, Paddle reads a copy's patch files from the folder PREFIX.
"""

import json
import multiprocessing
import os
import sys

import numpy as np
import paddle

paddle.enable_static()
os.environ["LIBPADDLE"] = paddle.base.libpaddle.__file__
FEED = {"x": np.float32([[-1, 0, 4], [3, -2, 5]]), "y": np.float32([[2, 2, 1]] * 2)}


def save(prefix):
    program, functional = paddle.static.Program(), paddle.nn.functional
    with paddle.static.program_guard(program):
        x, y = (paddle.static.data(name, [2, 3]) for name in FEED)
        results = [
            paddle.subtract(x, y),
            functional.leaky_relu(x, 0.1),
            functional.layer_norm(x, [3]),
            paddle.kthvalue(x, 2)[0],
            paddle.scale(x, 2.0, 1.0),
            paddle.pow(x, 2.0),
            paddle.flip(x, [0, 1]),
            paddle.argsort(x, descending=True),
            functional.softplus(x, 2.0, float("inf")),
            functional.avg_pool2d(x.reshape([1, 1, 2, 3]), [1, 2], [1, 2]),
        ]
    executor = paddle.static.Executor(paddle.CPUPlace())
    paddle.static.save_inference_model(
        prefix, [x, y], results, executor, program=program
    )


def run(prefix):
    os.environ["PIR_PATCH_FOLDER"] = prefix
    executor = paddle.static.Executor(paddle.CPUPlace())
    program, _, fetched = paddle.static.load_inference_model(prefix, executor)
    results = executor.run(program, feed=FEED, fetch_list=fetched)
    with open(f"{prefix}.results", "w") as file:
        json.dump([array.tolist() for array in results], file)


if __name__ == "__main__":
    for prefix in sys.argv[2:]:
        # A process for each, since some of these models crash Paddle.
        work = {"save": save, "run": run}[sys.argv[1]]
        process = multiprocessing.get_context("fork").Process(
            target=work, args=[prefix]
        )
        process.start()
        process.join()
