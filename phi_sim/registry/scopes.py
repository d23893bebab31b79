"""Which generated package a hand-written file belongs to.

A package's scope is the paths of the modules that its `[tool.opgen]` lists, and of the
Python packages that hold them. A file belongs to the scopes with the longest such path
that leads to it. Any other file, such as a script, a test or a back end, is shared.
Only the place of a file decides, so the order of imports does not.
"""

from __future__ import annotations

import importlib.util
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

Scope: TypeAlias = frozenset[Path]

BUILT_IN: Scope = frozenset({Path(__file__).resolve().parents[1]})

_known: frozenset[Scope] = frozenset({BUILT_IN})
_lock = threading.Lock()


def declare_scope(modules: Iterable[str], folders: Sequence[Path]) -> Scope:
    """The scope of these modules, each in the first of `folders` or on sys.path."""
    global _known
    scope = frozenset(
        root.joinpath(*parts[:count]).resolve()
        for parts in (module.split(".") for module in modules)
        for root in _roots(".".join(parts), folders)
        for count in range(1, len(parts) + 1)
    )
    with _lock:
        _known |= {scope}
    return scope


def owners(file: Path | None) -> frozenset[Scope]:
    """The scopes that `file` belongs to; none if it is shared."""
    return _owners(file, _known) if file else frozenset()


@cache
def _owners(file: Path, known: frozenset[Scope]) -> frozenset[Scope]:
    for path in (file.with_suffix(""), *file.parents):
        if found := frozenset(scope for scope in known if path in scope):
            return found
    return frozenset()


def calling_file() -> Path | None:
    """The file that has called into phi_sim, or phi_sim's module being imported."""
    frame = sys._getframe(1)
    while True:
        file = _source(frame.f_globals.get("__file__"))
        is_ours = BUILT_IN in owners(file)
        if not is_ours or frame.f_code.co_name == "<module>" or not frame.f_back:
            return file
        frame = frame.f_back


@cache
def _source(file: str | None) -> Path | None:
    return Path(file).resolve() if file else None


def declare_projects_above(file: Path) -> None:
    """Declare the scopes that may hold `file`, before their packages are imported."""
    for folder in () if BUILT_IN in owners(file) else file.parents:
        # It may be anyone's file. `opgen check` reports the faults of a project's own.
        with suppress(OSError, ValueError, KeyError, TypeError):
            modules = _read_toml(folder / "pyproject.toml")["tool"]["opgen"]["modules"]
            declare_scope(map(str, modules), [folder, *folder.parents])


def _read_toml(path: Path) -> dict[str, Any]:
    if sys.version_info >= (3, 11):  # imported late, as only projects need it
        import tomllib
    else:
        import tomli as tomllib
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))


def folder_holding(module: str, folders: Iterable[Path]) -> Path | None:
    """The first of `folders` from which `module` can be imported."""
    for folder in folders:
        path = folder.joinpath(*module.split("."))
        if path.with_suffix(".py").is_file() or (path / "__init__.py").is_file():
            return folder
    return None


def _roots(module: str, folders: Sequence[Path]) -> Iterator[Path]:
    if folder := folder_holding(module, folders):
        yield folder
    elif spec := importlib.util.find_spec(module.partition(".")[0]):
        for place in spec.submodule_search_locations or filter(None, [spec.origin]):
            yield Path(place).parent
