"""The ops of one generated package."""

from __future__ import annotations

import sys
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from phi_sim.core.errors import hint

from .info import OpInfo
from .modules import import_from_project
from .proto import OpMaker

FORMAT_VERSION = 1

_registries: list[weakref.ref[OpRegistry]] = []
_importing = threading.RLock()


class OpRegistry(Mapping[str, OpInfo]):
    """Maps registered op types, grad ops included, to their `OpInfo`."""

    def __init__(self, *, format_version: int, modules: Sequence[str] = ()) -> None:
        if format_version > FORMAT_VERSION:
            raise ImportError(
                f"this package was generated in format {format_version}, and this"
                f" phi_sim reads formats up to {FORMAT_VERSION}: upgrade opgen, or run"
                " `opgen generate` again"
            )
        self.modules = tuple(modules)
        self._imported = not modules
        self._ops: dict[str, OpInfo] = {}
        self._package: ModuleType | None = None
        _registries.append(weakref.ref(self, _registries.remove))

    def register(
        self, type: str, *, maker: type[OpMaker], name: str | None = None, **parts: Any
    ) -> OpInfo:
        """Register an op. `parts` are the other fields of `OpInfo`."""
        if type in self._ops:
            raise ValueError(f"op {type!r} is already registered")
        if self._package is None:
            self._package = sys.modules.get(maker.__module__.rpartition(".")[0])
        info = OpInfo(registry=self, type=type, name=name or type, maker=maker, **parts)
        self._ops[type] = info
        return info

    @property
    def package(self) -> ModuleType:
        """The generated package, which holds the ops' functions."""
        if self._package is None:
            raise AttributeError("this registry belongs to no generated package")
        return self._package

    def import_modules(self) -> None:
        """Import the hand-written modules, which register kernels and the like."""
        if self._imported:
            return
        with _importing:
            file = getattr(self._package, "__file__", None)
            for name in self.modules:
                import_from_project(name, Path(file).parent if file else None)
            self._imported = True

    def __getitem__(self, type: str) -> OpInfo:
        try:
            return self._ops[type]
        except KeyError:
            raise KeyError(_unknown(type, list(self._ops.values()))) from None

    def __contains__(self, type: object) -> bool:
        return type in self._ops

    def __iter__(self) -> Iterator[str]:
        return iter(self._ops)

    def __len__(self) -> int:
        return len(self._ops)

    def __repr__(self) -> str:
        return f"<OpRegistry of {len(self)} ops>"


def built_in_registry() -> OpRegistry:
    registry: OpRegistry = sys.modules["phi_sim._generated._registry"].registry
    return registry


def find_op(type: str) -> OpInfo:
    """The built-in op of this type, else that of the package loaded last."""
    live = [registry for ref in list(_registries) if (registry := ref()) is not None]
    for registry in (built_in_registry(), *reversed(live)):
        if type in registry:
            return registry[type]
    raise ValueError(_unknown(type, [op for each in live for op in each.values()]))


def _unknown(type: str, ops: list[OpInfo]) -> str:
    meant = next((op.type for op in ops if op.name == type), type)
    return f"no op is registered as {type!r}{hint(meant, [op.type for op in ops])}"
