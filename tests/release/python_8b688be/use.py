"""Prints the same with opgen 8b688be as with this version."""

import numpy as np

import generated
import phi_sim

x = phi_sim.to_tensor([1.0, 2.0], stop_gradient=False)
y = generated.sine_wave(x, 2.0)
y.backward()
print(*([round(value, 3) for value in tensor.tolist()] for tensor in (y, x.grad)))
one = np.ones(1, "float16")
print(generated.scale(one).tolist(), phi_sim.scale(one, 2).tolist())
picked = generated.pick(np.array([1]), np.array([2.0, 3.0]))
print(picked.dtype, picked.tolist())
