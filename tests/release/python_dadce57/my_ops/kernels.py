"""Written for dadce57, which had no `exp`, and took a dtype from the first input."""

import numpy as np

from phi_sim import TensorMeta, get_infer_meta, register_infer_meta, register_kernel
from phi_sim.framework import KernelSignature, register_signature


@register_kernel("exp", ["float32"])
def exp(x, base):
    return base**x


@register_kernel("exp_grad", ["float32"])
def exp_grad(out, out_grad, base):
    return out_grad * out * np.float32(np.log(base))


@register_infer_meta("PickInferMeta")
def pick_meta(x, index, copies):
    return get_infer_meta("TileInferMeta")(TensorMeta(index.shape, x.dtype), copies)


@register_kernel("pick", ["float32"])
def pick(x, index, copies):
    return np.tile(x[index], copies)


@register_signature("legacy_pick")
def pick_signature(ctx):
    copies = ctx.first_given("Copies", otherwise="copies")
    return KernelSignature("pick", ["x", "index"], [copies], ["out"])
