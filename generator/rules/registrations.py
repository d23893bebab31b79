"""Rules on a kernel's registration that need no entry."""

from __future__ import annotations

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from os.path import dirname

from generator.evidence.cpp import Function, Index, Registration
from generator.evidence.cpp.declarations import KERNEL
from generator.evidence.cpp.registrations import BACKENDS, DTYPES, FORMS, LAYOUTS
from generator.findings import Finding, Location, did_you_mean, finding, rule
from generator.findings.formats import count
from generator.findings.spelling import is_one_slip

from .names import repeats

BAD_REGISTRATION = rule(
    "bad-registration",
    summary="A registration has a wrong macro, back end, layout, dtype, output or function.",
    reason="It does not compile, or fails on loading. Paddle takes an unknown back end"
    " for a new device, so the intended device has no kernel.",
    fix="Correct the registration.",
    severity="warning",
)
DUPLICATE_KERNEL = rule(
    "duplicate-kernel",
    summary="A kernel is registered twice for one back end and layout.",
    reason="The build fails, unless it leaves out one of the two.",
    fix="Correct the name or the back end, or remove one registration.",
    severity="warning",
)
WRONG_KERNEL = rule(
    "wrong-kernel",
    summary="An entry or a registration uses another op's kernel, and not its own.",
    reason="The op computes what the other op does. This is usually a copy that was not"
    " fully edited.",
    fix="Name the op's own kernel, or remove that kernel.",
    severity="warning",
)
UNCOMPARED_KERNEL = rule(
    "uncompared-kernel",
    summary="One back end's kernel could not be compared.",
    reason="Its file is UTF-16, or its function is absent, has a type that opgen does"
    " not know, or has different parameters in the branches of an `#if`.",
    fix="Correct the encoding, name or type. Write the type itself in place of an alias.",
    severity="warning",
)


class Registrations:
    def __init__(self, index: Index) -> None:
        every = [kernel for same in index.kernels.values() for kernel in same]
        self._firsts = {
            kernel: first
            for kernel, first in repeats(every, lambda k: (k.name, k.backend, k.layout))
            if kernel.function and first.function
        }
        self._registered = {(k.location.path, _bare(k.name)) for k in every}
        self._functions = {
            (function.location.path, _bare(function.name)): function
            for function in index.of_kind(KERNEL)
        }
        self.meant_backends = _meant_backends(every)

    def faults(
        self, kernel: Registration, functions: Sequence[Function]
    ) -> Iterator[Finding]:
        """`functions` are the declarations of its function."""
        subject = f"the {kernel.backend or 'registered'} kernel `{kernel.name}`"
        for clause in self._mistakes(kernel, functions):
            yield finding(BAD_REGISTRATION, kernel, f"{subject} {clause}")
        if (first := self._firsts.get(kernel)) and not _are_alternatives(kernel, first):
            message = f"`{kernel.name}` is registered twice for {kernel.backend}"
            yield finding(DUPLICATE_KERNEL, kernel, message, first, "also here")
        if own := self._bypassed(kernel):
            message = f"{subject} runs `{kernel.function}`; did you mean `{own.name}`?"
            yield finding(WRONG_KERNEL, kernel, message, own)
        defined = [function for function in functions if function.has_body]
        if (
            defined[1:]
            and len({(*(p.type for p in f.parameters),) for f in defined}) > 1
        ):
            message = f"{subject} has several parameter lists, and only one must fit"
            yield finding(UNCOMPARED_KERNEL, defined[-1], message)

    def _mistakes(
        self, kernel: Registration, functions: Sequence[Function]
    ) -> Iterator[str]:
        if kernel.macro not in FORMS and (meant := _slip_of(kernel.macro, FORMS)):
            yield f"has the unknown macro `{kernel.macro}`; did you mean `{meant}`?"
        if meant := self.meant_backends.get(kernel):
            yield f"is for an unknown device; did you mean `{meant}`?"
        if kernel.layout and kernel.layout not in LAYOUTS:
            hint = (
                did_you_mean(kernel.layout, LAYOUTS) or "; add `ALL_LAYOUT` before it"
            )
            yield f"has `{kernel.layout}` as its layout{hint}"
        # A name that is not nearly a dtype may be an alias.
        for dtype in sorted((kernel.dtypes or set()) - DTYPES):
            if meant := _slip_of(dtype, sorted(DTYPES)):
                yield f"has the unknown dtype `{dtype}`; did you mean `{meant}`?"
        if any(function.lacks_context for function in functions):
            yield "does not take the device context as its first parameter"
        for position, _ in kernel.output_dtypes if functions else ():
            roles = [parameter.role for parameter in functions[0].parameters]
            if (
                position >= (outputs := roles.count("output"))
                and "unknown" not in roles
            ):
                yield f"sets `OutputAt({position})`, but has {count(outputs, 'output')}"

    def _bypassed(self, kernel: Registration) -> Function | None:
        """A function with the kernel's name, if it registers another kernel's."""
        path = kernel.location.path
        used, own = _bare(kernel.function or kernel.name), _bare(kernel.name)
        is_borrowed = used != own and (path, used) in self._registered
        return self._functions.get((path, own)) if is_borrowed else None


def unread_files(index: Index) -> Iterator[Finding]:
    """GCC and Clang do not compile UTF-16 either."""
    for path, file in index.files.items():
        if file.data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            message = "the file was not read, because it is UTF-16; save it as UTF-8"
            yield finding(UNCOMPARED_KERNEL, Location(path), message)


def unknown_type(functions: Iterable[Function], subject: str) -> Finding | None:
    for function in functions:
        for parameter in function.parameters:
            if parameter.role == "unknown":
                why = f"the type of `{parameter.text}` is unknown"
                message = f"{subject} was not compared, because {why}"
                return finding(UNCOMPARED_KERNEL, function, message)
    return None


def _meant_backends(kernels: Sequence[Registration]) -> dict[Registration, str]:
    """A device's name is wrong if it is nearly Paddle's, or is rare in its folder."""
    others = [k for k in kernels if k.backend and k.backend not in BACKENDS]
    by_folder: dict[str, Counter[str]] = defaultdict(Counter)
    for kernel in others:
        by_folder[dirname(kernel.location.path)][kernel.backend or ""] += 1
    meant = {}
    for kernel in others:
        device, uses = kernel.backend or "", by_folder[dirname(kernel.location.path)]
        ((usual, most),) = uses.most_common(1)
        if uses[device] < most:
            meant[kernel] = usual
        elif device.isupper() and (builtin := _slip_of(device, BACKENDS)):
            meant[kernel] = builtin
    return meant


def _are_alternatives(one: Registration, other: Registration) -> bool:
    is_one_file = one.location.path == other.location.path
    return is_one_file and (one.is_conditional or other.is_conditional)


def _slip_of(typed: str, known: Iterable[str]) -> str | None:
    return next((name for name in known if is_one_slip(typed, name)), None)


def _bare(name: str) -> str:
    """`phi::TopKKernel` and `top_k` are both `topk`."""
    return name.rpartition("::")[2].lower().replace("_", "").removesuffix("kernel")
