"""The ops of one generated package."""

from __future__ import annotations

import importlib
import itertools
import sys
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from phi_sim.schema.desc import OpDesc
from phi_sim.schema.op import OpSchema
from phi_sim.schema.proto import OpMaker
from phi_sim.schema.signature import ArgumentContext, KernelSignature
from phi_sim.values.errors import MissingImplementationError, hint

from .decorators import running_in
from .importing import import_package, without_bytecode
from .library import Library, missing
from .projects import BUILT_IN_OPS, ProjectLibrary, project_library
from .stubs import missing_functions, missing_help

FORMAT_VERSION = 1

_registries: list[weakref.ref[Registry[Any]]] = []
_serials = itertools.count()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RegisteredOp(OpSchema):
    """An op in its package, where its hand-written parts are looked up."""

    registry: Registry[Any]

    def kernel_signature(
        self,
        op: OpDesc,
        kinds: Mapping[str, str] | None = None,
        *,
        is_runtime: bool = True,
    ) -> KernelSignature:
        """The signature for `op`. An input that `kinds` leaves out is dense."""
        kinds = kinds or {}
        given = {s: kinds.get(s, "dense") for s, names in op.inputs.items() if names}
        return self.choose_signature(given, is_runtime=is_runtime)

    def choose_signature(
        self, given: Mapping[str, str], *, is_runtime: bool
    ) -> KernelSignature:
        """The signature for the inputs in `given`, which maps them to their kinds."""
        choose = self.signature
        if choose is None:
            library = self.registry.library
            choose = running_in(library, library.require("signature", self.type))
        return choose(ArgumentContext(given, is_runtime=is_runtime))

    def require_implementation(self, *, kernel: bool) -> None:
        """Raise one error that names each hand-written part that is missing."""
        library = self.registry.library
        if self.infer_meta is None or self.kernel is None:
            key = "infer_meta" if self.kernel else "kernel"
            raise MissingImplementationError(f"the YAML gives the op no `{key}`")
        errors = [
            f"{missing(kind, name)}{missing_help(self, kind, self.registry.values(), library)}"
            for kind, name in missing_functions(self, library)
            if kernel or kind != "kernel"
        ]
        if errors:
            raise MissingImplementationError("\n\nAlso, ".join(errors))


Op = TypeVar("Op", bound=RegisteredOp)


class Registry(Mapping[str, Op]):
    """Maps registered op types, grad ops included, to their ops."""

    def __init__(self, op_class: type[Op], modules: Sequence[str] = ()) -> None:
        self.modules = tuple(modules)
        self._op_class = op_class
        self._ops: dict[str, Op] = {}
        self._package: ModuleType | None = None
        self._folder: Path | None = None
        _registries.append(weakref.ref(self, _registries.remove))

    def register(
        self, type: str, *, maker: type[OpMaker], name: str | None = None, **parts: Any
    ) -> Op:
        """Register an op. `parts` are the other fields of `OpInfo`."""
        if type in self._ops:
            raise ValueError(f"op {type!r} is already registered")
        if not self._ops:
            self._belong_to(sys.modules.get(maker.__module__.rpartition(".")[0]))
        self._ops[type] = self._op_class(
            registry=self, type=type, name=name or type, maker=maker, **parts
        )
        return self._ops[type]

    @property
    def package(self) -> ModuleType:
        """The generated package, which holds the ops' functions."""
        if self._package is None:
            raise AttributeError("this registry belongs to no generated package")
        return self._package

    @cached_property
    def library(self) -> Library:
        """Where the ops find their functions. The first use imports the modules."""
        library = self._project()
        library.import_modules()
        return library

    def import_modules(self) -> None:
        """Import the hand-written modules now, and not when the first op runs."""
        _ = self.library

    def _belong_to(self, package: ModuleType | None) -> None:
        file = getattr(package, "__file__", None)
        self._package = package
        self._folder = Path(file).resolve().parent if file else None
        self._project()  # from now on, its modules' functions are not shared

    def _project(self) -> ProjectLibrary:
        return project_library(
            self.modules, self._folder.parents if self._folder else ()
        )

    def __getitem__(self, type: str) -> Op:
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


def load_registry(folder: Path) -> Registry[Any]:
    """Import the generated package in `folder` afresh, and return its registry."""
    name = f"_phi_sim_ops_{next(_serials)}"
    try:
        with without_bytecode():
            package = import_package(name, folder)
            registry: Registry[Any] = importlib.import_module(
                f"{name}._registry"
            ).registry
    finally:  # so that the package is freed with its ops
        for module in [m for m in list(sys.modules) if m.partition(".")[0] == name]:
            del sys.modules[module]
    registry._belong_to(package)  # a package without ops has not done this
    return registry


def find_op(type: str) -> Any:
    """The built-in op of this type, else that of the one package which has it."""
    live = [registry for ref in list(_registries) if (registry := ref()) is not None]
    having = [registry for registry in live if type in registry]
    having = [r for r in having if vars(r).get("library") is BUILT_IN_OPS] or having
    if not having:
        raise ValueError(
            _unknown(type, [op for other in live for op in other.values()])
        )
    folders = sorted({str(registry._folder) for registry in having})
    if len(folders) > 1:
        raise ValueError(
            f"op {type!r} is in several generated packages: {', '.join(folders)}."
            f" Pass registry[{type!r}] of the intended package instead of the type"
        )
    return having[-1][type]  # the latest load of that folder


def _unknown(type: str, ops: Sequence[RegisteredOp]) -> str:
    meant = next((op.type for op in ops if op.name == type), type)
    return f"no op is registered as {type!r}{hint(meant, [op.type for op in ops])}"
