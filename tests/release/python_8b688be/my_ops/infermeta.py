"""Infer-meta functions check the arguments and give each output's shape and dtype.

Before run time a size may be -1, and an attribute that a tensor holds is UNKNOWN.
"""

from phi_sim import TensorMeta, register_infer_meta


@register_infer_meta("SineWaveInferMeta")
def sine_wave(x: TensorMeta, frequency: complex) -> TensorMeta:
    if isinstance(frequency, complex):
        raise TypeError(f"frequency must be real; got {frequency!r}")
    return TensorMeta(x.shape, x.dtype)


@register_infer_meta("PickInferMeta")
def pick(index: TensorMeta, x: TensorMeta) -> TensorMeta:
    return TensorMeta(index.shape + x.shape[1:], x.dtype)
