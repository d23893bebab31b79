"""Importing generated packages and hand-written modules by their place on disk."""

from __future__ import annotations

import hashlib
import importlib
import importlib.util
import itertools
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from phi_sim.values.errors import MissingImplementationError

from .scopes import folder_holding

_LOADED = "_phi_sim_ops_"
_serial = itertools.count()


class _SourceOnlyLoader(SourceFileLoader):
    """Skips bytecode, which looks fresh after a quick edit that keeps the size."""

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        return compile(source, self.path, "exec", dont_inherit=True)


class _LoadedModuleFinder:
    """Finds the modules of the packages that `load_ops` names."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if not (name.startswith(_LOADED) and path):
            return None
        file = Path(path[0], name.rpartition(".")[2] + ".py")
        return _source_spec(name, file) if file.is_file() else None


def _source_spec(name: str, file: Path) -> ModuleSpec:
    loader = _SourceOnlyLoader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec is not None
    return spec


def import_package(name: str, folder: Path) -> ModuleType:
    """Import the package in `folder` as `name`."""
    spec = _source_spec(name, folder / "__init__.py")
    assert spec.loader is not None
    package = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(package)
    except BaseException:
        _forget(name)
        raise
    return package


@contextmanager
def fresh_package(folder: Path) -> Iterator[ModuleType]:
    """The package in `folder` under a new name, which sys.modules has only inside.

    So the package lives no longer than its ops are used.
    """
    if _LoadedModuleFinder not in sys.meta_path:
        sys.meta_path.insert(0, _LoadedModuleFinder)
    name = f"{_LOADED}{next(_serial)}"
    try:
        yield import_package(name, folder)
    finally:
        _forget(name)


def _forget(package: str) -> None:
    for name in [name for name in list(sys.modules) if name.startswith(package)]:
        if name == package or name.startswith(package + "."):
            del sys.modules[name]


def import_from_project(name: str, package_folder: Path | None) -> None:
    """Import a module from the nearest folder above the package, else from sys.path."""
    root = folder_holding(name, package_folder.parents if package_folder else ())
    if root is None:
        return _import_installed(name)
    top = name.partition(".")[0]
    if top in sys.modules and not _lies_in(sys.modules[top], root):
        name = f"{_private_package(root)}.{name}"  # another project's has the name
    sys.path.insert(0, str(root))
    # Bytecode would hide a quick edit of a kernel that keeps the file's size.
    was_off, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        importlib.invalidate_caches()
        importlib.import_module(name)
    finally:
        sys.dont_write_bytecode = was_off
        sys.path.remove(str(root))


def _import_installed(name: str) -> None:
    try:
        importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise MissingImplementationError(
            f"module {name!r}, which [tool.opgen] lists, is neither in a folder"
            " above the generated package nor on sys.path"
        ) from error


def _lies_in(module: ModuleType, root: Path) -> bool:
    places = getattr(module, "__path__", None) or [getattr(module, "__file__", None)]
    return any(p and Path(p).resolve().parent == root.resolve() for p in places)


def _private_package(root: Path) -> str:
    name = "_phi_sim_project_" + hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    if name not in sys.modules:
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [str(root)]
    return name
