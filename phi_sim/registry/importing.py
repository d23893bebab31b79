"""Importing generated packages and a project's modules from their folders."""

from __future__ import annotations

import hashlib
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from phi_sim.values.errors import MissingImplementationError


def import_package(name: str, folder: Path) -> ModuleType:
    """Import the package in `folder` as `name`."""
    spec = importlib.util.spec_from_file_location(name, folder / "__init__.py")
    assert spec is not None
    return _execute(spec)


def import_from(root: Path | None, name: str) -> ModuleType:
    """Import a module from the folder `root`, or from sys.path if that is None."""
    top = name.partition(".")[0]
    if root and top in sys.modules and not _is_in(sys.modules[top], root):
        # Another project has a package of this name.
        alias = "_phi_sim_project_" + hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
        sys.modules.setdefault(alias, ModuleType(alias)).__path__ = [str(root)]
        name = f"{alias}.{name}"
    try:
        with without_bytecode():
            return _import(root, name, {top})
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise MissingImplementationError(
            f"module {name!r}, which [tool.opgen] lists, is neither in a folder"
            " above the generated package nor on sys.path"
        ) from error


def _import(root: Path | None, name: str, tried: set[str]) -> ModuleType:
    """Import `name`. If it needs another top-level module of `root`, import that first."""
    top = name.partition(".")[0]
    while True:
        try:
            if top not in sys.modules and (spec := _find_in(root, top)):
                _execute(spec)
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            needed = error.name or top
            if needed in tried or not _find_in(root, needed):
                raise
        tried.add(needed)
        _import(root, needed, tried)


def _find_in(root: Path | None, name: str) -> ModuleSpec | None:
    is_top_level = root and name.isidentifier()
    return PathFinder.find_spec(name, [str(root)]) if is_top_level else None


def _execute(spec: ModuleSpec) -> ModuleType:
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    assert spec.loader is not None
    vars(spec)["_initializing"] = True  # as the import statement marks it
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[spec.name]
        raise
    finally:
        vars(spec)["_initializing"] = False
    return module


def importing_file() -> str | None:
    """The file of the innermost module that is being imported, if there is one."""
    for module in reversed(list(sys.modules.values())):
        spec = module.__spec__ if type(module) is ModuleType else None
        if spec and getattr(spec, "_initializing", False):
            return spec.origin
    return None


@contextmanager
def without_bytecode() -> Iterator[None]:
    """Write no bytecode, which would hide a quick edit that keeps a file's size."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.dont_write_bytecode = before


def folder_holding(module: str, folders: Iterable[Path]) -> Path | None:
    """The first of `folders` from which `module` can be imported."""
    for folder in folders:
        path = folder.joinpath(*module.split("."))
        if path.with_suffix(".py").is_file() or (path / "__init__.py").is_file():
            return folder
    return None


def _is_in(module: ModuleType, root: Path) -> bool:
    places = getattr(module, "__path__", None) or [getattr(module, "__file__", None)]
    return any(place and Path(place).resolve().parent == root for place in places)
