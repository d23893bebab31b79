"""The library in which a generated package finds its functions."""

from __future__ import annotations

import importlib.util
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from phi_sim.values.errors import ImplementationError
from phi_sim.values.kernel_key import CPU

from .importing import folder_holding, import_from, importing_file
from .library import BUILT_IN, Entry, Function, Library, announce_change

_RUNTIME = Path(__file__).parents[1]

# The libraries of the installed back ends, which serve every package.
backend_libraries: list[Library] = []

_projects: dict[frozenset[Path], ProjectLibrary] = {}
_importing = threading.RLock()


class ProjectLibrary(Library):
    """The libraries of the modules that `[tool.opgen]` lists, as one library."""

    def __init__(self, modules: Sequence[str] = (), folders: Sequence[Path] = ()):
        super().__init__(", ".join(modules))
        self.modules, self.folders = modules, [folder.resolve() for folder in folders]
        self.libraries: list[Library] = []

    def import_modules(self) -> None:
        for name in self.modules:
            self.import_module(name)

    def import_module(self, name: str) -> None:
        """Import a module of the project, and use its `library` if it has one."""
        with _importing:
            module = import_from(folder_holding(name, self.folders), name)
            library = library_of(module)
            if library is None or library in self.libraries:
                return
            if module.__name__ != name and _is_in_package(library, name):
                raise ImplementationError(
                    f"{module.__file__} imported the library of another project, whose"
                    " package has the same name. Write `from . import library`"
                )
            self.libraries.append(library)
        announce_change()

    def levels(self, kind: str, name: str) -> list[Sequence[Entry]]:
        """Its own functions, their parents', the shared ones, then the built-in ones."""
        registered = GLOBAL.own(kind, name)
        own = [entry for entry in registered if self in owners(entry.file)]
        shared = [entry for entry in registered if not owners(entry.file)]
        shared += [e for library in backend_libraries for e in library.own(kind, name)]
        if kind == "kernel":
            # A project that has no CPU kernel of this name is a back end for others.
            defining = {
                p for e in registered if e.backend == CPU for p in owners(e.file)
            }
            shared += [
                entry
                for entry in registered
                if owners(entry.file)
                and owners(entry.file).isdisjoint({self, *defining})
            ]
        if self is BUILT_IN_OPS:
            return [BUILT_IN.own(kind, name), shared]
        lineages = [library.lineage()[:-1] for library in self.libraries]
        levels = [own, *([] for lineage in lineages for _ in lineage[1:])]
        for lineage in lineages:
            for level, library in zip(levels, lineage, strict=False):
                level += [e for e in library.own(kind, name) if e not in level]
        return [*levels, shared, BUILT_IN.own(kind, name)]


BUILT_IN_OPS = ProjectLibrary()


def project_library(modules: Sequence[str], folders: Sequence[Path]) -> ProjectLibrary:
    """The one library of these modules. Each is in one of `folders`, or on sys.path."""
    paths = frozenset(
        root.joinpath(*module.split(".")[: depth + 1]).resolve()
        for module in modules
        for root in _roots(module, folders)
        for depth in range(module.count(".") + 1)
    )
    if not all(any(_roots(module, folders)) for module in modules):
        return ProjectLibrary(modules, folders)  # its import reports what is missing
    if paths not in _projects:
        _projects.setdefault(paths, ProjectLibrary(modules, folders))
        owners.cache_clear()
        announce_change()
    return _projects[paths]


def library_of(module: object) -> Library | None:
    library = getattr(module, "library", module)
    return library if isinstance(library, Library) else None


def _is_in_package(library: Library, name: str) -> bool:
    package = name.partition(".")[0]
    return any(
        other.partition(".")[0] == package and library_of(module) is library
        for other, module in list(sys.modules.items())
    )


def _roots(module: str, folders: Sequence[Path]) -> Iterator[Path]:
    if folder := folder_holding(module, folders):
        yield folder
    elif spec := importlib.util.find_spec(module.partition(".")[0]):
        for place in spec.submodule_search_locations or filter(None, [spec.origin]):
            yield Path(place).parent


class _GlobalLibrary(Library):
    """What the global decorators register, with the file that owns each function.

    That is the module being imported, even if a helper in another module calls the
    decorator. Outside any import, it is the file that defines the function.
    """

    def _entry(self, function: Function, keys: Sequence[object]) -> Entry:
        file = importing_file() or getattr(function, "__globals__", {}).get("__file__")
        return Entry(function, keys, self, Path(file).resolve() if file else None)


GLOBAL = _GlobalLibrary("global")


def global_library() -> Library:
    """Where a function without a library goes. The built-in ops' samples have none."""
    file = importing_file()
    return BUILT_IN if file and Path(file).is_relative_to(_RUNTIME) else GLOBAL


@cache
def owners(file: Path | None) -> frozenset[ProjectLibrary]:
    """The projects with the listed module or package that is nearest to `file`."""
    if file is None:
        return frozenset()
    for folder in file.parents:
        _read_project(folder)
    for path in (file.with_suffix(""), *file.parents):
        if found := [p for paths, p in list(_projects.items()) if path in paths]:
            return frozenset(found)
    return frozenset()


def _read_project(folder: Path) -> None:
    """Learn of a project whose modules were imported without its generated package.

    Its functions would otherwise look shared, and another project could run them.
    """
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    with suppress(OSError, ValueError, KeyError, TypeError):  # it may be anyone's file
        settings = tomllib.loads((folder / "pyproject.toml").read_text("utf-8-sig"))
        modules = list(map(str, settings["tool"]["opgen"]["modules"]))
        project_library(modules, [folder, *folder.parents])
