"""Recover a repeating pattern and its border by gradient descent, in both front ends.

The model tiles a 2 by 3 pattern and pads the result with one learnt value.
Run it with `python examples/fit_model.py`.
"""

from typing import Any

import numpy as np

import phi_sim
from phi_sim import Array, static

REPEATS = (3, 2)
PADDINGS = ((1, 1), (2, 0))
TRUE_PATTERN = np.array([[1.0, -2.0, 0.5], [3.0, 0.0, -1.0]])
TRUE_BORDER = 4.0
STEPS = 60
RATE = 0.02


def observations() -> Array:
    clean = np.pad(
        np.tile(TRUE_PATTERN, REPEATS), PADDINGS, constant_values=TRUE_BORDER
    )
    noise = np.random.default_rng(0).normal(0, 0.05, clean.shape)
    return np.asarray(clean + noise)


def loss_of(pattern: Any, border: Any, target: Any) -> Any:
    """The same code runs on tensors and on the variables of a program."""
    error = phi_sim.pad_v2(phi_sim.tile(pattern, REPEATS), PADDINGS, border) - target
    return phi_sim.sum(error * error)


def fit_eager(target: Array) -> list[Array]:
    pattern = phi_sim.to_tensor(np.zeros((2, 3)), stop_gradient=False)
    border = phi_sim.to_tensor(np.zeros(()), stop_gradient=False)
    for _ in range(STEPS):
        loss_of(pattern, border, target).backward()
        with phi_sim.no_grad():
            for weight in (pattern, border):
                assert weight.grad is not None
                weight.add_(weight.grad * -RATE)
                weight.clear_grad()
    return [pattern.numpy(), border.numpy()]


def fit_static(target: Array) -> list[Array]:
    program = static.Program()
    with static.program_guard(program):
        pattern = static.data("pattern", [2, 3], "float64", stop_gradient=False)
        border = static.data("border", [], "float64", stop_gradient=False)
        loss = loss_of(pattern, border, static.data("target", [-1, -1], "float64"))
        updated = [
            weight - RATE * grad for weight, grad in static.append_backward(loss)
        ]
    executor = static.Executor()
    weights = [np.zeros((2, 3)), np.zeros(())]
    for _ in range(STEPS):
        feed = {"pattern": weights[0], "border": weights[1], "target": target}
        weights = executor.run(program, feed=feed, fetch_list=updated)
    return weights


if __name__ == "__main__":
    for name, fit in (("eager", fit_eager), ("static", fit_static)):
        learnt_pattern, learnt_border = fit(observations())
        print(f"{name}: border {learnt_border:.2f}, pattern\n{learnt_pattern.round(2)}")
