"""Projects of the extension target, and running them in Paddle."""

import importlib.util
import inspect
import os
import re
import shutil

import numpy as np
import pytest

from tests.support.specs import ROOT

# Eagerly, under to_static in its two forms, and in a paddle.static program.
MODES = ["eager", "sot", "ast", "program"]

# Variables that make a build take a third less time.
UNOPTIMIZED = {"CFLAGS": "-O0", "CXXFLAGS": "-O0"}

needs_paddle = pytest.mark.skipif(
    not (importlib.util.find_spec("paddle") and shutil.which("g++")),
    reason="it needs paddlepaddle and g++",
)


def own_entries(file, *names):
    """The entries of these ops, and of their grad ops, in one of the project's files."""
    entries = re.split(r"(?m)^(?=- )", (ROOT / file).read_text())
    wanted = rf"- \w+ : ({'|'.join(names)})(_grad|_double_grad)?\n"
    return "".join(entry for entry in entries if re.match(wanted, entry))


def tensor(array, learns=False):
    import paddle

    return paddle.to_tensor(array, stop_gradient=not learns)


def converted(mode, function):
    import paddle
    from paddle.jit.sot.opcode_translator.executor.executor_cache import (
        OpcodeExecutorCache,
    )

    def named(inputs):  # to_static takes no lambda, and no *args
        return function(*inputs)

    if mode == "eager":
        return function
    # SOT keeps its translations by `named`, which is the same code for every function.
    OpcodeExecutorCache().clear()
    if "<" not in function.__name__ and not inspect.getfullargspec(function).varargs:
        return paddle.jit.to_static(function, full_graph=mode == "ast")
    # The AST mode runs a closure as it is, without converting its code.
    static = paddle.jit.to_static(named, full_graph=mode == "ast")
    return lambda *inputs: static(inputs)


def run(mode, function, *arrays, learns=False):
    """The results of a function of Paddle tensors, as a list of arrays."""
    import paddle

    if mode != "program":
        results = converted(mode, function)(*(tensor(a, learns) for a in arrays))
        return [result.numpy() for result in _listed(results)]
    program, feed = paddle.static.Program(), {f"x{i}": a for i, a in enumerate(arrays)}
    paddle.enable_static()
    try:
        with paddle.static.program_guard(program):
            inputs = [paddle.static.data(n, a.shape, a.dtype) for n, a in feed.items()]
            for value in inputs:
                value.stop_gradient = not learns
            results = _listed(function(*inputs))
        return paddle.static.Executor().run(program, feed, results)
    finally:
        paddle.disable_static()


def assert_close(found, expected):
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_allclose(np.array(one), np.array(other), 1e-12, strict=True)


def _listed(values):
    return list(values) if isinstance(values, (list, tuple)) else [values]


def save(function, inputs, path):
    """Save a function of tensors like these with `jit.save`."""
    import paddle

    class Model(paddle.nn.Layer):
        def forward(self, tensors):
            return function(*tensors)

    specs = [paddle.static.InputSpec(x.shape, x.dtype) for x in inputs]
    paddle.jit.save(Model(), str(path), [specs])


def predictor(path, without=()):
    """Paddle's default predictor for a saved model, without these passes."""
    import paddle

    parameters = f"{path}.pdiparams" * os.path.exists(f"{path}.pdiparams")
    config = paddle.inference.Config(f"{path}.json", parameters)
    config.disable_glog_info()
    for name in without:
        config.delete_pass(name)
    return paddle.inference.create_predictor(config)
