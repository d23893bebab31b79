"""Settings from `[tool.opgen]` and `[tool.black]` in a pyproject.toml."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .errors import UsageError
from .findings import Severity, did_you_mean
from .folders import spec_in
from .model.names import REVIEW_VIEWS

PYPROJECT = "pyproject.toml"

_LEVELS = ("error", "warning", "note", "off")
_MODULE = r"[^\W\d]\w*(\.[^\W\d]\w*)*"
# Each key's type, and the pattern that its text must match.
_KEYS: dict[str, tuple[type, str, str]] = {
    "spec": (str, r"[^\0]+", "a path"),
    "output": (str, r"[^\0]+", "a path"),
    "target": (str, ".+", "the name of a target"),
    "strict": (bool, "", "true or false"),
    "ignore": (list, ".*", "a list of rule names"),
    "rules": (
        dict,
        "|".join(_LEVELS),
        f"a table of rule = {' or '.join(map(repr, _LEVELS))}",
    ),
    "sources": (list, r"[^\0]+", "a list of paths"),
    "plugin": (list, r"[^\0]+", "a list of paths"),
    "modules": (list, _MODULE, "a list of module names"),
    "samples": (list, _MODULE, "a list of module names"),
    "versions": (list, r"[\w.+-]+", "a list of quoted names, oldest first"),
    "framework-version": (str, ".+", "a version name"),
    "views": (list, "|".join(REVIEW_VIEWS), f"a list of {str(REVIEW_VIEWS)[1:-1]}"),
    "extension-sources": (list, r"[^\0]+", "a list of paths"),
    "extension-cxx-flags": (list, r"[^\0]+", "a list of flags"),
    "extension-nvcc-flags": (list, r"[^\0]+", "a list of flags"),
    "extension-include-dirs": (list, r"[^\0]+", "a list of paths"),
    "extension-library-dirs": (list, r"[^\0]+", "a list of paths"),
    "extension-libraries": (list, r"\w[\w.+-]*", "a list of names, as in `-lNAME`"),
    "extension-name": (
        str,
        r"[A-Za-z][A-Za-z0-9_]*",
        "a name of ASCII letters, digits and `_`",
    ),
    "cpp.includes": (list, r"[\w./+-]+|<[\w./+-]+>", "a list of header paths"),
}
_PATH_LISTS = ("sources", "plugin", "extension_sources")
_FOLDER_LISTS = ("extension_include_dirs", "extension_library_dirs")


@dataclass(frozen=True, slots=True)
class Config:
    spec: Path
    output: Path
    target: str = ""  # empty for the default
    strict: bool = False
    ignore: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()
    framework_version: str | None = None
    cpp_includes: tuple[str, ...] = ()
    views: tuple[str, ...] = ()  # those that `diff` compares; none means its default
    extension_sources: tuple[Path, ...] = ()
    extension_name: str = "opgen"
    levels: Mapping[str, Severity] = field(default_factory=dict)  # by rule
    sources: tuple[Path, ...] = ()  # the C++ that `check` compares the spec with
    plugin: tuple[Path, ...] = ()  # the C++ of a hardware plug-in
    extension_cxx_flags: tuple[str, ...] = ()
    extension_nvcc_flags: tuple[str, ...] = ()
    extension_include_dirs: tuple[str, ...] = ()  # absolute, or relative to `spec`
    extension_library_dirs: tuple[str, ...] = ()  # likewise
    extension_libraries: tuple[str, ...] = ()
    # Why a setting does not apply, by its name.
    unused: Mapping[str, str] = field(default_factory=dict, compare=False)


def load_config(spec: str | os.PathLike[str] | None = None) -> Config:
    """The settings for the folder SPEC, or for the project of the current folder."""
    folder = Path(spec or ".")
    path, table = next(_tables(folder, "opgen"), (folder / PYPROJECT, None))
    values = _checked(table or {}, path)
    own_spec = spec_in(_shortest(path.parent / values.pop("spec", ".")))
    is_project = table is not None and _means_project(spec, path.parent)
    folder = own_spec if is_project else spec_in(folder)
    output = values.pop("output", None)
    if folder.resolve() != own_spec.resolve():
        # Another spec inside the project shares its rules, but not its files.
        output = None
        values["unused"] = {
            key: f"`{key}` in {path} is for the spec in `{own_spec}`, not `{folder}`"
            for key in ("modules", "samples", *_PATH_LISTS)
            if values.pop(key, None)
        }
    for key in _PATH_LISTS:
        values[key] = tuple(_shortest(path.parent / e) for e in values.get(key, ()))
    for key in _FOLDER_LISTS:
        values[key] = tuple(
            name if os.path.isabs(name) else os.path.relpath(path.parent / name, folder)
            for name in values.get(key, ())
        )
    output = _shortest(path.parent / output) if output else folder / "generated"
    return Config(folder, output, **values)


def _means_project(spec: str | os.PathLike[str] | None, root: Path) -> bool:
    """Whether SPEC means the spec of the project in `root`, wherever that is."""
    folder = Path(spec or ".")
    is_root = folder.resolve() == root.resolve()
    if any(os.path.exists(folder / f"ops.{end}") for end in ("yaml", "yml")):
        return is_root and spec is None
    return is_root or spec is None


def settings_in(pyproject: bytes, label: str) -> dict[str, Any] | None:
    """The `[tool.opgen]` of a pyproject.toml that is not on disk, if it has one."""
    table = _table(pyproject, label, "opgen")
    return None if table is None else _checked(table, label)


def black_settings(*folders: Path) -> Mapping[str, Any]:
    """The `[tool.black]` that applies in the first of these folders to have one."""
    tables = (table for folder in folders for _, table in _tables(folder, "black"))
    return {key.replace("-", "_"): value for key, value in next(tables, {}).items()}


def _tables(folder: Path, tool: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The tool's table in each pyproject.toml from here up to the repository's root."""
    start = folder.resolve()
    for parent in (start, *start.parents):
        path = _shortest(parent / PYPROJECT)
        data = path.read_bytes() if os.path.isfile(path) else None
        if data and (table := _table(data, path, tool)) is not None:
            yield path, table
        if os.path.exists(parent / ".git"):
            return


def _table(data: bytes, path: Path | str, tool: str) -> dict[str, Any] | None:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        tools = tomllib.loads(data.decode("utf-8-sig")).get("tool")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8, which TOML requires") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None
    table = tools.get(tool) if isinstance(tools, dict) else None
    if not (table is None or isinstance(table, dict)):
        raise UsageError(f"{path}: tool.{tool} must be a table")
    return table


def _checked(table: Mapping[str, Any], path: Path | str) -> dict[str, Any]:
    def refuse(problem: str) -> UsageError:
        return UsageError(f"{path}: [tool.opgen] {problem}")

    flat = dict(table)
    if isinstance(flat.get("cpp"), dict):
        flat |= {f"cpp.{key}": value for key, value in flat.pop("cpp").items()}
    values: dict[str, Any] = {}
    for written, value in flat.items():
        key = written.replace("_", "-")
        if key not in _KEYS:
            hint = did_you_mean(key, _KEYS) or f"; the keys are {', '.join(_KEYS)}"
            raise refuse(f"has no key `{written}`{hint}")
        kind, pattern, wanted = _KEYS[key]
        items = [*value.values()] if isinstance(value, dict) else value
        texts = items if isinstance(items, list) else [items] * (kind is str)
        if not isinstance(value, kind) or not all(
            isinstance(text, str) and re.fullmatch(pattern, text) for text in texts
        ):
            raise refuse(f"`{key}` must be {wanted}, not {value!r}")
        values[re.sub("[-.]", "_", key)] = tuple(texts) if kind is list else value
    levels = values.pop("rules", {})
    if levels:
        off = [rule for rule, level in levels.items() if level == "off"]
        values["ignore"] = (*values.get("ignore", ()), *off)
        values["levels"] = {rule: levels[rule] for rule in levels if rule not in off}
    versions = values.get("versions", ())
    if len(set(versions)) < len(versions):
        raise refuse("`versions` has a version twice")
    return values


def _shortest(path: Path) -> Path:
    """The path as messages should show it: relative, if it is under the current folder."""
    path = Path(os.path.abspath(path))
    here = Path.cwd()
    return path.relative_to(here) if path.is_relative_to(here) else path
