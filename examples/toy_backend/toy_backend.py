"""The kernels of an imaginary accelerator, whose back end is named "toy"."""

import numpy as np

from phi_sim import Array, Library, NestedArray, bfloat16

library = Library("toy")


@library.register_kernel("tile", ["float16", "float32", "int32"], backend="toy")
def tile(x: Array, repeat_times: tuple[int, ...]) -> Array:
    """A kernel of its own. The device can only gather, so it gathers axis by axis."""
    out = np.array(x, ndmin=len(repeat_times))
    for axis, copies in enumerate(repeat_times, -len(repeat_times)):
        size = out.shape[axis]
        out = out.take(np.arange(size * copies) % max(size, 1), axis)
    return out


@library.register_kernel("to_padded_tensor", ["float16", bfloat16], backend="toy")
def to_padded_tensor(
    x: NestedArray, padding: float, output_size: tuple[int, ...]
) -> Array:
    """Converts its arguments to float32 and delegates to the generic kernel."""
    generic = library.get_kernel("to_padded_tensor", "float32")
    wide = NestedArray(member.astype(np.float32) for member in x.members)
    padded: Array = generic(wide, padding, output_size)
    return padded.astype(x.dtype)
