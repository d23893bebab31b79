"""Fit sin(a) * b with a small Paddle model that uses rms_norm.

`python train.py --numpy` runs the NumPy kernels. `python train.py` runs the C++ ones,
and saves the model for serve.py.
"""

import argparse
from collections.abc import Callable

import paddle

WIDTH = 32


class Model(paddle.nn.Layer):
    def __init__(self, rms_norm: Callable[..., paddle.Tensor]) -> None:
        super().__init__()
        self.rms_norm = rms_norm
        self.first = paddle.nn.Linear(
            2, WIDTH, bias_attr=paddle.nn.initializer.Normal()
        )
        self.second = paddle.nn.Linear(WIDTH, WIDTH)
        self.last = paddle.nn.Linear(WIDTH, 1)
        ones = paddle.nn.initializer.Constant(1.0)
        self.weight = self.create_parameter([WIDTH], default_initializer=ones)

    def forward(self, x: paddle.Tensor) -> paddle.Tensor:
        hidden = paddle.tanh(self.rms_norm(self.first(x), self.weight))
        return self.last(paddle.tanh(self.rms_norm(self.second(hidden))))


def train(rms_norm: Callable[..., paddle.Tensor]) -> Model:
    paddle.seed(0)
    model = Model(rms_norm)
    optimizer = paddle.optimizer.Adam(0.01, parameters=model.parameters())
    inputs = paddle.uniform([256, 2], min=-2, max=2)
    targets = paddle.sin(inputs[:, :1]) * inputs[:, 1:]
    for step in range(301):
        loss = paddle.nn.functional.mse_loss(model(inputs), targets)
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
        if step % 100 == 0:
            print(f"step {step}: loss {loss.item():.4f}")
    return model


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--numpy", action="store_true")
    if parser.parse_args().numpy:
        import in_numpy

        import phi_sim

        train(phi_sim.for_paddle(in_numpy.rms_norm))
    else:
        import generated

        batches = paddle.static.InputSpec([None, 2], "float32")
        paddle.jit.save(train(generated.rms_norm), "saved/model", [batches])


if __name__ == "__main__":
    main()
