"""Which form of `repeat_times` tile and its gradient read."""

from phi_sim.framework.signature import (
    ArgumentContext,
    KernelSignature,
    register_signature,
)


def _repeat_times(ctx: ArgumentContext) -> str:
    return ctx.first_given(
        "RepeatTimes", "repeat_times_tensor", otherwise="repeat_times"
    )


@register_signature("tile")
def tile_signature(ctx: ArgumentContext) -> KernelSignature:
    repeat_times = _repeat_times(ctx)
    if repeat_times == "repeat_times_tensor" and not ctx.is_runtime:
        # The list has no values yet, but the attribute has the entries that were ints.
        repeat_times = "repeat_times"
    return KernelSignature("tile", ["X"], [repeat_times], ["Out"])


@register_signature("tile_grad")
def tile_grad_signature(ctx: ArgumentContext) -> KernelSignature:
    attrs = [_repeat_times(ctx)]
    return KernelSignature("tile_grad", ["X", "Out@GRAD"], attrs, ["X@GRAD"])
