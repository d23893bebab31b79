"""A few inputs for each op, and what it should return. `opgen test` does the rest."""

from collections.abc import Iterator

import numpy as np

from phi_sim import Array
from phi_sim.testing import register_reference, register_samples


@register_samples("sine_wave")
def sine_wave() -> Iterator[dict[str, object]]:
    yield {"x": np.linspace(-1, 1.5, 6).reshape(2, 3), "frequency": 2.5}
    yield {"x": np.array(0.5), "frequency": -0.75}
    yield {"x": np.zeros((0, 3))}


# Best written another way than the kernel. It may call Paddle or PyTorch.
@register_reference("sine_wave")
def sine_wave_reference(x: Array, frequency: float = 1.0) -> object:
    return np.exp(1j * frequency * x).imag


@register_samples("scale")
def scale() -> Iterator[dict[str, object]]:
    yield {"x": np.array([0.5, -2.0])}


@register_samples("pick", derive=False)
def pick() -> Iterator[dict[str, object]]:
    yield {"index": np.array([1, 0, 1]), "x": np.array([0.5, -2.0])}
