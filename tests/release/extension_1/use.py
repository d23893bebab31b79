"""Prints what the package computes, and what the model that it saved computes.

`python use.py save` wrote saved/, with the package of the release.
"""

import json
import sys

import numpy as np
import paddle
import paddle.inference

import generated as ops

X = np.array([1, 2], "float32")
SINGLES = (True, -3, 2**40, 0.5, 0.1, "abc", "int16", "NHWC", "cpu")
LISTS = ([False, True], [0, 7], [0, -(2**41)], [0, 0.25], [0, 1e-300], ["", "de"])
ATTRIBUTES = (*SINGLES, *LISTS, [1, 2.5])


class Model(paddle.nn.Layer):
    def __init__(self):
        super().__init__()
        twos = paddle.nn.initializer.Constant(2)
        self.weight = self.create_parameter([2], default_initializer=twos)

    def forward(self, x):
        size = paddle.shape(x)[0]  # an attribute that a tensor holds
        joined = ops.concat([ops.scale(self.weight, 3, 0.5, False), x])
        # Without a gradient, the release dropped these from the saved model.
        changed = ops.scale_(x * self.weight, size)
        changed, _ = ops.total_(changed, x, *ATTRIBUTES)
        _, attributes = ops.total(x, None, *ATTRIBUTES)
        return joined, ops.tile(x, [size]), changed, attributes


def with_gradient(model):
    model.train()
    outputs = model(paddle.to_tensor(X))
    outputs[0].sum().backward()
    return [tensor.tolist() for tensor in (*outputs, model.parameters()[0].grad)]


def served():
    config = paddle.inference.Config("saved/model.json", "saved/model.pdiparams")
    predictor = paddle.inference.create_predictor(config)
    return [tensor.tolist() for tensor in predictor.run([paddle.to_tensor(X)])]


if sys.argv[1:] == ["save"]:
    x = paddle.static.InputSpec([None], stop_gradient=True)
    paddle.jit.save(Model(), "saved/model", [x])
results = {
    "eager": with_gradient(Model()),
    "loaded": with_gradient(paddle.jit.load("saved/model")),
    "served": served(),
}
print(json.dumps(results))
