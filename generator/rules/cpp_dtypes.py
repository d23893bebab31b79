"""Rules on the dtypes and back ends that kernels are registered for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from generator.evidence.cpp import EVERY_BACKEND, FLUID, Index, Registration
from generator.findings import Finding, finding
from generator.model.ops import Op

from .same_meta import copies_meta

_DIFFERENTIABLE = {
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "complex64",
    "complex128",
}
# Paddle falls back from these to the plain kernels of the same device.
_DEVICES = {"GPUDNN": "GPU", "KPS": "GPU", "OneDNN": "CPU", "ONEDNN": "CPU"}
# Other devices serve inference mostly, and fall back to the CPU for what they lack.
_TRAINED_ON = ("CPU", "GPU")


def grad_lacks(op: Op, grad: Op, index: Index) -> Iterator[Finding]:
    if op.entry.is_grad or not (op.kernel and grad.kernel):
        return
    func = grad.kernel.variants[0].func
    forward = index.kernels.get(op.kernel.variants[0].func, ())
    backward = index.kernels.get(func, ())
    devices = {_device(each) for each in backward}
    if not devices & {*_TRAINED_ON} or devices & {None, EVERY_BACKEND, FLUID}:
        return
    lacks, cited = [], []
    for device in _TRAINED_ON:
        plain = [each for each in forward if each.backend == device and each.dtypes]
        ours = _dtypes(plain)
        theirs = _dtypes([each for each in backward if _device(each) == device])
        # With none in common, the op changes the dtype, and each is keyed by its own.
        if ours - theirs and (ours & theirs or device not in devices):
            dtypes = ", ".join(sorted(ours - theirs))
            lacks.append(f"{dtypes} on {device}" if theirs else device)
            cited.append(plain[0].location)
    if lacks:
        message = f"`{func}` lacks {' and '.join(lacks)}, which `{forward[0].name}` has"
        yield finding("grad-kernel-lacks", func, message, cited[0], "registered here")


def _device(registration: Registration) -> str | None:
    return _DEVICES.get(registration.backend or "", registration.backend)


def _dtypes(registrations: Sequence[Registration]) -> set[str]:
    listed = (each.dtypes or _DIFFERENTIABLE for each in registrations)
    return {dtype for each in listed for dtype in each} & _DIFFERENTIABLE


def outputs_differ(op: Op, index: Index) -> Iterator[Finding]:
    """The infer-meta copies an input's dtype, where the kernel writes another."""
    meta = op.infer_meta
    if op.entry.is_grad or not (op.kernel and meta and copies_meta(meta.func)):
        return
    for variant in op.kernel.variants:
        for registration in index.kernels.get(variant.func, ()):
            dtype = dict(registration.output_dtypes).get(0, "UNDEFINED")
            if "UNDEFINED" in dtype or len(op.inputs) != 1:
                continue
            message = (
                f"`{meta.func}` gives the output its input's dtype,"
                f" but `{variant.func}` writes `{dtype}`"
            )
            place = registration.location
            yield finding("output-dtype", meta.func, message, place, "registered here")
