"""Which registered kernels have run, and which no op would ever run."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Iterable, Iterator
from textwrap import indent
from typing import NamedTuple

from phi_sim.built_in import built_in_registry
from phi_sim.framework import OpInfo, OpRegistry
from phi_sim.registry.devices import (
    backend_failures,
    backends_without_kernels,
    kernel_keys_in,
)
from phi_sim.values.errors import nearest
from phi_sim.values.kernel_key import ANY, CPU, KernelKey

from ..errors import error_text
from .op_call import family


class UnusedKernel(NamedTuple):
    name: str
    backends: list[str]
    nearest: str | None  # the nearest name that an op uses
    is_misspelled: bool  # that name lacks a kernel where this one has it

    def __str__(self) -> str:
        meant = f"; did you mean {self.nearest!r}?" if self.nearest else ""
        return f"no op uses kernel {self.name!r} ({', '.join(self.backends)}){meant}"


def load_failures() -> list[str]:
    """A sentence for each installed back end that has failed to load."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "back end .* failed to load")  # said here
        failures = backend_failures()
    return [
        f"back end {name!r} did not load, so its kernels are untested\n"
        + indent(error_text(error), "  ")
        for name, error in failures.items()
    ]


def empty_backends() -> list[str]:
    """A sentence for each installed back end that has no kernel."""
    return [
        f"back end {name!r} has no kernels: none is registered with backend={name!r}"
        for name in backends_without_kernels()
    ]


def unused_kernels(registry: OpRegistry) -> Iterator[UnusedKernel]:
    """Those that a package could run, and that neither it nor a built-in op names."""
    registry.import_modules()
    keys = kernel_keys_in(registry.library)
    used = set(kernel_names([*registry.values(), *built_in_registry().values()]))
    for name in sorted(keys.keys() - used):
        meant = nearest(name, used)
        lacks = meant is not None and not set(keys[name]) <= set(keys.get(meant, ()))
        yield UnusedKernel(name, backends_of(keys[name]), meant, lacks)


def kernel_names(ops: Iterable[OpInfo]) -> list[str]:
    return list(dict.fromkeys(f for op in ops if op.kernel for f in op.kernel.funcs))


def backends_of(keys: Iterable[KernelKey]) -> list[str]:
    """The CPU comes first."""
    found = {CPU if key.backend == ANY else key.backend for key in keys}
    return sorted(found, key=lambda backend: (backend != CPU, backend))


def ported_ops(registry: OpRegistry) -> list[OpInfo]:
    """The forward ops for which another back end has a kernel, or has meant to."""
    keys = kernel_keys_in(registry.library)
    ported = {name for name, own in keys.items() if backends_of(own) != [CPU]}
    ported |= {str(k.nearest) for k in unused_kernels(registry) if k.name in ported}
    return [
        op
        for op in registry.values()
        if not op.is_grad_op and ported.intersection(kernel_names(family(op)))
    ]


def kernels_not_run(
    info: OpInfo, ran: Collection[tuple[str, KernelKey]]
) -> Iterator[str]:
    """A sentence for each kernel of the op and back end that no sample reached."""
    keys = kernel_keys_in(info.registry.library)
    for name in kernel_names(family(info)):
        reached = {(key.backend, key.layout) for kernel, key in ran if kernel == name}
        for backend, layout in sorted(
            {key[:2] for key in keys.get(name, ())} - reached
        ):
            where = backend if layout == ANY else f"{backend}, {layout}"
            yield f"no sample reaches kernel {name!r} ({where})"
