"""The ops of one generated package."""

from __future__ import annotations

import importlib
import sys
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from phi_sim.schema.desc import OpDesc
from phi_sim.schema.op import OpSchema
from phi_sim.schema.proto import OpMaker
from phi_sim.schema.signature import ArgumentContext, KernelSignature
from phi_sim.values.errors import MissingImplementationError, hint

from .functions import find_infer_meta, find_signature, kernels_in, require_kernels
from .importing import fresh_package, import_from_project
from .scopes import BUILT_IN, Scope, declare_scope
from .stubs import infer_meta_help, kernel_help
from .tables import announce_change

FORMAT_VERSION = 1

_registries: list[weakref.ref[Registry[Any]]] = []
_importing = threading.RLock()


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
        if self.signature is None:
            self.registry.import_modules()
        choose = self.signature or find_signature(self.type, self.registry.scope)
        return choose(ArgumentContext(given, is_runtime=is_runtime))

    def require_implementation(self, *, kernel: bool) -> None:
        """Raise one error that names each hand-written part that is missing."""
        self.registry.import_modules()
        if self.infer_meta is None or self.kernel is None:
            key = "infer_meta" if self.kernel else "kernel"
            raise MissingImplementationError(f"the YAML gives the op no `{key}`")
        scope = self.registry.scope
        ops, missing = self.registry.values(), []
        try:
            if kernel and not any(kernels_in(k, scope) for k in self.kernel.funcs):
                require_kernels(self.kernel.funcs[0], scope)
        except MissingImplementationError as error:
            missing.append(f"{error}{kernel_help(self, ops, scope)}")
        try:
            find_infer_meta(self.infer_meta.func, scope)
        except MissingImplementationError as error:
            missing.append(f"{error}{infer_meta_help(self, ops, scope)}")
        try:
            if self.signature is None:
                find_signature(self.type, scope)
        except MissingImplementationError as error:
            missing.append(str(error))
        if missing:
            raise MissingImplementationError("\n\nAlso, ".join(missing))


Op = TypeVar("Op", bound=RegisteredOp)


class Registry(Mapping[str, Op]):
    """Maps registered op types, grad ops included, to their ops."""

    def __init__(
        self,
        op_class: type[Op],
        modules: Sequence[str] = (),
        scope: Scope = frozenset(),
    ) -> None:
        self.modules = tuple(modules)
        self.scope = scope
        self._op_class = op_class
        self._imported = not modules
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

    def import_modules(self) -> None:
        """Import the hand-written modules, which register kernels and the like."""
        if self._imported:
            return
        with _importing:
            self._declare_scope()  # again, as sys.path may have grown
            for name in self.modules:
                import_from_project(name, self._folder)
            self._imported = True

    def _belong_to(self, package: ModuleType | None) -> None:
        file = getattr(package, "__file__", None)
        self._package = package
        self._folder = Path(file).resolve().parent if file else None
        self._declare_scope()

    def _declare_scope(self) -> None:
        if self.modules:
            folders = self._folder.parents if self._folder else ()
            self.scope = declare_scope(self.modules, folders)
            announce_change()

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
    with fresh_package(folder) as package:
        module = importlib.import_module(f"{package.__name__}._registry")
    registry: Registry[Any] = module.registry
    registry._belong_to(package)  # which a package without ops has not done
    return registry


def find_op(type: str) -> Any:
    """The built-in op of this type, else that of the one package which has it."""
    live = [registry for ref in list(_registries) if (registry := ref()) is not None]
    having = [registry for registry in live if type in registry]
    having = [each for each in having if each.scope == BUILT_IN] or having
    if not having:
        raise ValueError(_unknown(type, [op for each in live for op in each.values()]))
    folders = sorted({str(registry._folder) for registry in having})
    if len(folders) > 1:
        raise ValueError(
            f"op {type!r} is in several generated packages: {', '.join(folders)}. In"
            f" place of its type, give registry[{type!r}] of the one that you mean"
        )
    return having[-1][type]  # of a folder that was loaded again, the present files


def _unknown(type: str, ops: Sequence[RegisteredOp]) -> str:
    meant = next((op.type for op in ops if op.name == type), type)
    return f"no op is registered as {type!r}{hint(meant, [op.type for op in ops])}"
