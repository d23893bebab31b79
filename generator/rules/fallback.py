"""The ops of a saved model for which a plug-in has no kernel."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from generator.evidence.cpp import Index, Registration
from generator.evidence.saved_models import SavedModel, SavedOp
from generator.findings import Location, finding, rule
from generator.lowerings import pir
from generator.model.ops import Op, Var

from .outcome import Checked
from .registrations import Registrations
from .saved_model import Declared, Form, about

CPU_FALLBACK = rule(
    "cpu-fallback",
    summary="A plug-in has no kernel for an op and dtype of a saved model.",
    reason="Paddle copies the inputs to the CPU, runs the op there, and copies the"
    " outputs back. The result is right, but slow.",
    fix="Register the kernel for this dtype.",
    severity="warning",
)

_NO_KERNEL = "no entry gives its kernel"
_UNREAD = "an unknown macro may register its kernel"
# Paddle 3.3.1 has these kernels for every plug-in device. They move data or metadata.
_ON_EVERY_DEVICE = re.compile(
    r"data|feed|fetch|shadow_feed\w*|share_buffer|empty|empty_like|shape(64)?(_sr)?|numel"
    r"|(reshape|flatten)(_grad|_double_grad|_with_xshape)?|view_(shape|slice)|memcpy\w*"
    r"|all_(gather|reduce|to_all)|reduce|barrier|global_(gather|scatter)"
    r"|c_(allreduce_\w+|broadcast|concat|identity|split|embedding\w*|softmax_\w+)"
)


def fallbacks(
    saved: SavedModel, declared: Declared, plugin: Index
) -> Iterator[Checked]:
    strays = Registrations(plugin).meant_backends  # which are for no real device
    for name, uses in saved.uses().items():
        form = declared.get(name)
        kernel = kernel_of(form) if form else None
        registered = [
            r for r in plugin.kernels.get(kernel or "", ()) if r not in strays
        ]
        if _ON_EVERY_DEVICE.fullmatch(kernel or name.removeprefix(pir.PREFIX)):
            yield Checked(name, [])
        elif not (form and kernel):
            yield Checked(name, [], _NO_KERNEL)
        elif not all(registration.backend for registration in registered):
            yield Checked(name, [], _UNREAD)
        else:
            dtypes = [_dtype(form, use) for use in uses if not use.is_on_cpu]
            lacking = [dtype for dtype in dtypes if not _has(registered, dtype)]
            names = ", ".join(sorted({*lacking} - {""}))
            message = (
                f"{about(name, len(lacking))} falls back to the CPU: the plug-in has no"
                f" `{kernel}` kernel{f' for {names}' if names else ''}"
            )
            at, cited = Location(saved.path), registered[0] if registered else None
            found = finding(CPU_FALLBACK, at, message, cited, "the plug-in's dtypes")
            yield Checked(name, [found] if lacking else [])


def kernel_of(form: Form) -> str | None:
    if isinstance(form, Op):
        return form.kernel.variants[0].func if form.kernel else None
    return form.kernel


def _has(registered: Sequence[Registration], dtype: str) -> bool:
    """Any registration will do where its dtypes, or the op's, are unknown."""
    return any(not (dtype and r.dtypes) or dtype in r.dtypes for r in registered)


def _dtype(form: Form, use: SavedOp) -> str:
    """That of the kernel key. An attribute that gives it also gives it to the output."""
    slots: Mapping[object, str | int]
    if isinstance(form, Op):
        op, slots = form, {var: var.name for var in form.inputs}
    else:
        op, slots = form.op, {value.of: n for n, value in enumerate(form.inputs)}
    for candidate in op.kernel.data_type if op.kernel else ():
        if not isinstance(candidate, Var):
            break
        if dtype := use.input_dtypes.get(slots.get(candidate, "")):
            return dtype
    return use.output_dtype
