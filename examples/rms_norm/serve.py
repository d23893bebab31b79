"""Run the model that train.py saved in Paddle's predictor."""

import math

import paddle

import generated  # noqa: F401  # a saved model needs its custom ops loaded

config = paddle.inference.Config("saved/model.json", "saved/model.pdiparams")
config.disable_glog_info()
predictor = paddle.inference.create_predictor(config)

points = [[1.0, 1.5], [-0.5, 1.0]]
(predicted,) = predictor.run([paddle.to_tensor(points)])
for (a, b), (value,) in zip(points, predicted.tolist(), strict=True):
    print(f"sin({a}) * {b} is {math.sin(a) * b:.2f}; the model says {value:.2f}")
