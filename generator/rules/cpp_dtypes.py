"""Rules on the dtypes and back ends that kernels are registered for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from generator.evidence.cpp import Index, Registration
from generator.findings import Finding, finding, rule
from generator.model.ops import Op
from generator.source import Text

from .same_meta import copies_meta

GRAD_KERNEL_LACKS = rule(
    "grad-kernel-lacks",
    summary="A grad kernel lacks a dtype or a device of its forward kernel.",
    reason="The op runs, but its gradient fails. Only floating and complex dtypes on"
    " CPU and GPU are compared. A forward kernel that only throws is skipped.",
    fix="Register the grad kernel for it.",
    severity="note",
)
OUTPUT_DTYPE = rule(
    "output-dtype",
    summary="Infer-meta and the kernel disagree on an output's dtype.",
    reason="A static graph uses the dtype from infer-meta, so it chooses the wrong"
    " kernel for the next op.",
    fix="Use an infer-meta function that sets the dtype.",
    severity="note",
)

_FLOATING = ("float", "bfloat", "complex")  # how the names of such dtypes start
# Paddle falls back from these to the plain kernels of the same device.
_DEVICES = {"GPUDNN": "GPU", "KPS": "GPU", "OneDNN": "CPU", "ONEDNN": "CPU"}
# Other devices serve inference mostly, and fall back to the CPU for what they lack.
_TRAINED_ON = ("CPU", "GPU")


def grad_lacks(op: Op, grad: Op, index: Index) -> Iterator[Finding]:
    """Several kernels are paired by position, if both ops have as many."""
    if op.is_grad or not (op.kernel and grad.kernel):
        return
    pairs = [*zip(op.kernel.variants, grad.kernel.variants, strict=False)]
    are_paired = len(op.kernel.variants) == len(grad.kernel.variants)
    for forward, backward in pairs if are_paired else pairs[:1]:
        yield from _lacks(backward.func, index.kernels.get(forward.func, ()), index)


def _lacks(
    func: Text, forward: Sequence[Registration], index: Index
) -> Iterator[Finding]:
    backward = index.kernels.get(func, ())
    devices = set(map(_device, backward))
    if not devices & {*_TRAINED_ON} or not all(r.dtypes for r in backward):
        return  # its kernels are elsewhere, of an unknown form, or for every dtype
    lacks, cited = [], []
    for device in _TRAINED_ON:
        plain = [r for r in forward if r.backend == device and _computes(r, index)]
        ours = _dtypes(plain)
        theirs = _dtypes([r for r in backward if _device(r) == device])
        # With none in common, the op changes the dtype, and each is keyed by its own.
        if ours - theirs and (ours & theirs or device not in devices):
            dtypes = ", ".join(sorted(ours - theirs))
            lacks.append(f"{dtypes} on {device}" if theirs else f"a {device} kernel")
            cited.append(plain[0].location)
    if lacks:
        message = (
            f"`{func}` lacks {', and '.join(lacks)}, which `{forward[0].name}` has"
        )
        yield finding(GRAD_KERNEL_LACKS, func, message, cited[0], "registered here")


def _computes(registration: Registration, index: Index) -> bool:
    """Paddle registers a CPU kernel that only throws for some GPU ops."""
    return not any(f.only_throws for f in index.declarations_of(registration))


def _device(registration: Registration) -> str | None:
    return _DEVICES.get(registration.backend or "", registration.backend)


def _dtypes(registrations: Sequence[Registration]) -> set[str]:
    """Those that have gradients. The 8-bit floats are only stored and cast."""
    every = (dtype for r in registrations for dtype in r.dtypes or ())
    return {d for d in every if d.startswith(_FLOATING) and not d.startswith("float8")}


def outputs_differ(op: Op, index: Index) -> Iterator[Finding]:
    """The infer-meta copies an input's dtype, where the kernel writes another."""
    meta = op.infer_meta
    if op.is_grad or not (op.kernel and meta and copies_meta(meta.func)):
        return
    if len(op.inputs) != 1:  # the one that it copies may have that very dtype
        return
    for variant in op.kernel.variants:
        for registration in index.kernels.get(variant.func, ()):
            dtype = dict(registration.output_dtypes).get(0, "UNDEFINED")
            if "UNDEFINED" in dtype:  # which leaves the dtype to infer-meta
                continue
            message = (
                f"`{meta.func}` gives the output its input's dtype,"
                f" but `{variant.func}` writes `{dtype}`"
            )
            place = registration.location
            yield finding(OUTPUT_DTYPE, meta.func, message, place, "registered here")
