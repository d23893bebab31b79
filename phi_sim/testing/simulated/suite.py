"""The ops of a generated Python package."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from phi_sim.built_in import built_in_registry
from phi_sim.framework import OpInfo, OpRegistry, load_ops
from phi_sim.registry.devices import kernel_keys_in
from phi_sim.registry.importing import folder_holding, import_from
from phi_sim.samples import Provided, distinct_name, provided_of
from phi_sim.values.errors import hint

from ..subject import Subject
from ..suite import Suite, importing_project, unused_registrations
from .backends import (
    backends_of,
    empty_backends,
    load_failures,
    ported_ops,
    unused_kernels,
)
from .op_call import family
from .subject import SimulatedSubject


def load_package(folder: Path, samples: Sequence[str]) -> OpRegistry:
    """The package, with its hand-written modules and those of `samples` imported."""
    registry = load_ops(folder)
    with importing_project():
        registry.import_modules()
        for module in samples:
            import_from(folder_holding(module, folder.resolve().parents), module)
    return registry


class SimulatedSuite(Suite):
    """With no registry, the built-in ops for which an installed back end has kernels."""

    def __init__(self, registry: OpRegistry | None) -> None:
        self._has_package = registry is not None
        self._registry = built_in_registry() if registry is None else registry
        self._forward = [op for op in self._registry.values() if not op.is_grad_op]
        # A sparse op goes by its bare name only where no dense op has that.
        self._known = {op.name: op for op in self._forward}
        self._known |= _by_name(built_in_registry()) | _by_name(self._registry)

    @classmethod
    def load(cls, folder: Path | None, samples: Sequence[str]) -> SimulatedSuite:
        load_failures()  # which `errors` reports, so that no warning does
        return cls(load_package(folder, samples) if folder else None)

    def names(self) -> list[str]:
        ops = self._forward if self._has_package else ported_ops(self._registry)
        return list(map(distinct_name, ops))

    def select(self, asked: Sequence[str]) -> list[str]:
        """A grad op's name stands for its forward op. A name may be a built-in op's."""
        for name in (name for name in asked if name not in self._known):
            known = hint(name, self._known)
            raise LookupError(f"there is no op {name!r} with a kernel{known}")
        names = [distinct_name(self._known[name]) for name in asked]
        return list(dict.fromkeys(names)) or self.names()

    def prepare(self, name: str) -> tuple[Subject, Provided]:
        info = self._known[name]
        return SimulatedSubject(info, self._registry), provided_of(info)

    def require_device(self, device: str) -> None:
        keys = kernel_keys_in(self._registry.library).values()
        known = backends_of(key for own in keys for key in own)
        if device not in known:
            raise LookupError(f"no kernel is for {device!r}{hint(device, known)}")

    def warnings(self) -> list[str]:
        registry = self._registry
        names = [name for op in self._forward for name in (op.name, op.type)]
        unused = unused_registrations(registry.library, names)
        return [*unused, *map(str, unused_kernels(registry)), *empty_backends()]

    def errors(self) -> list[str]:
        return load_failures()


def _by_name(registry: OpRegistry) -> dict[str, OpInfo]:
    """The forward op that each name of an op, or of a grad op, stands for."""
    forward = [info for info in registry.values() if not info.is_grad_op]
    by_type = {op.type: info for info in forward for op in family(info)}
    return by_type | {
        distinct_name(op): info for info in forward for op in family(info)
    }
