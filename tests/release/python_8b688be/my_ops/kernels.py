"""Kernels take NumPy arrays, then attributes, in the order of the YAML's `args`.

They leave their inputs unchanged and return new arrays.
"""

import numpy as np

from phi_sim import Array, get_kernel, register_kernel


@register_kernel("sine_wave", ["float32", "float64"])
def sine_wave(x: Array, frequency: float) -> Array:
    return np.sin(frequency * x)


@register_kernel("sine_wave_grad", ["float32", "float64"])
def sine_wave_grad(x: Array, out_grad: Array, frequency: float) -> Array:
    x_grad: Array = out_grad * frequency * np.cos(frequency * x)
    return x_grad


@register_kernel("scale", ["float32", "float64"])
def scale(x: Array) -> Array:
    return 8 * x


@register_kernel("scale", "float16")
def scale_in_float32(x: Array) -> Array:
    return get_kernel("scale", "float32")(x.astype("float32")).astype(x.dtype)


@register_kernel("pick", "float64")
def pick(index: Array, x: Array) -> Array:
    return x[index]
