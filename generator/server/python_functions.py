"""Where Python modules register kernels and other functions. No module is run."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path

from generator.config import Config
from generator.findings import Location
from generator.source import Source

from .buffers import Buffers

_DEFINITION = re.compile(r"^\s*def (\w+)", re.M)


def registered(
    config: Config, buffers: Buffers, kind: str
) -> dict[str, list[Location]]:
    """By name. The project's functions hide the built-in ones."""
    found: dict[str, list[Location]] = {}
    for modules in (["phi_sim"], config.modules):
        layer: dict[str, list[Location]] = {}
        for path in _files(config, {name.partition(".")[0] for name in modules}):
            text = buffers.text(path) or path.read_text("utf-8-sig", "replace")
            for name, at in _registrations(Source(str(path), text), kind):
                layer.setdefault(name, []).append(at)
        found |= layer
    return found


def _files(config: Config, packages: set[str]) -> Iterator[Path]:
    """All of each package, since a listed module may import others."""
    folders = [*map(str, (*config.output.resolve().parents, config.spec)), *sys.path]
    PathFinder.invalidate_caches()
    for found in filter(
        None, (PathFinder.find_spec(name, folders) for name in packages)
    ):
        if inner := found.submodule_search_locations:
            paths = (path for folder in inner for path in Path(folder).rglob("*.py"))
            yield from filter(Path.is_file, sorted(paths))
        elif found.origin:
            yield Path(found.origin)


def _registrations(source: Source, kind: str) -> Iterator[tuple[str, Location]]:
    text, decorator = source.text, f"register_{kind}"
    name = r"""\(\s*(?:name\s*=\s*)?"""
    callers = [decorator + name, rf"""register\(\s*["']{kind}["'],\s*"""]
    # A function of the file may pass its first parameter on to the decorator.
    passes_on = rf"^def (\w+)\(\s*(\w+)(?:(?!^def ).)*?{decorator}\(\s*\2\b"
    callers += (rf"\b{f[1]}{name}" for f in re.finditer(passes_on, text, re.M | re.S))
    for call in re.finditer(rf"""(?:{"|".join(callers)})["'](\w+)["']""", text):
        before = text[text.rfind("\n", 0, call.start()) + 1 : call.start()].lstrip()
        function = before.startswith("@") and _DEFINITION.search(text, call.end())
        word = function or call
        if "#" not in before:
            yield call[1], source.locate(word.start(1), len(word[1]))
