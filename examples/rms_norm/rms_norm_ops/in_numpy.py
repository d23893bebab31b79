"""The op in NumPy. `opgen test` compares the C++ kernels with it."""

import numpy as np

from phi_sim import Array, TensorMeta

from . import library

FLOATS = ["float32", "float64"]


@library.register_infer_meta("RmsNormInferMeta")
def infer(
    x: TensorMeta, weight: TensorMeta | None, epsilon: float
) -> tuple[TensorMeta, TensorMeta]:
    if not x.shape or x.shape[-1] == 0:
        raise ValueError("x needs a last axis that is not empty")
    if weight is not None and (weight.shape, weight.dtype) != (x.shape[-1:], x.dtype):
        raise ValueError("weight must have the dtype and the last size of x")
    if epsilon <= 0:
        raise ValueError("epsilon must be positive")
    return TensorMeta(x.shape, x.dtype), TensorMeta((*x.shape[:-1], 1), x.dtype)


@library.register_kernel("rms_norm", FLOATS)
def rms_norm(x: Array, weight: Array | None, epsilon: float) -> tuple[Array, Array]:
    inverse_rms = 1 / np.sqrt(np.mean(x * x, axis=-1, keepdims=True) + epsilon)
    normed = x * inverse_rms
    return normed if weight is None else normed * weight, inverse_rms


@library.register_kernel("rms_norm_grad", FLOATS)
def rms_norm_grad(
    x: Array, weight: Array | None, inverse_rms: Array, out_grad: Array
) -> tuple[Array, Array | None]:
    normed = x * inverse_rms
    normed_grad = out_grad if weight is None else out_grad * weight
    along = np.mean(normed_grad * normed, axis=-1, keepdims=True)
    x_grad = (normed_grad - normed * along) * inverse_rms
    if weight is None:
        return x_grad, None
    return x_grad, (out_grad * normed).reshape(-1, len(weight)).sum(axis=0)
