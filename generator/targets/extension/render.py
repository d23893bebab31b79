"""From the model to a package that builds itself as an extension of Paddle."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from generator.config import Config, black_settings
from generator.lowerings.custom_op import custom_ops, type_name
from generator.model.ops import Model
from generator.targets import cpp_line_breaks
from generator.targets.black_style import Wrapped, restyle, wrap
from generator.targets.files import Output, header
from generator.targets.python_source import literal
from generator.targets.templates import environment, helpers_in

from . import cpp_declarations, cpp_wrappers, python_syntax
from .grad_op import GradOp
from .limits import unexpressible

__all__ = ["FORMAT_VERSION", "render", "unexpressible"]

FORMAT_VERSION = 1

_SUPPORT = Path(__file__).with_name("support")
_HELPERS = helpers_in(cpp_declarations, cpp_wrappers, python_syntax)
_ENVIRONMENT = environment(__file__, dict(_HELPERS, GradOp=GradOp, literal=literal))
# These files use parts of Paddle that its own annotations leave out or get wrong.
_UNCHECKED = "# mypy: ignore-errors\n"
_STRING = re.compile(r'""".*?"""|".*?"', re.DOTALL)


def render(model: Model, config: Config) -> Output:
    prefix = config.extension_name
    chains = [(chain.head, list(custom_ops(chain, prefix))) for chain in model.chains]
    ops = [custom for _, own in chains for custom in own]
    context = {
        "name": prefix,
        "chains": chains,
        "ops": ops,
        "by_type": {custom.op.type: custom for custom in ops},
        "refusing_op": type_name(prefix, "RefuseNonzero"),
        "format_version": FORMAT_VERSION,
        "build": _build_settings(model, config),
    }

    def printed(template: str, **more: object) -> str:
        return _ENVIRONMENT.get_template(f"{template}.j2").render(context | more)

    body = printed("ops.py")
    used = set(re.findall(r"\w+", _STRING.sub("", body)))
    python = {name: Wrapped(text, fits=True) for name, text in _support(".py").items()}
    python |= {
        "_library.py": wrap(printed("library.py")),
        "_ops.py": wrap(printed("imports.py", used=used) + body),
        "__main__.py": wrap(printed("main.py")),
        "__init__.py": wrap(printed("index.py")),
    }
    cpp = _support(".h") | {
        name: cpp_line_breaks.wrap(printed(name)) for name in ("ops.h", "ops.cc")
    }
    styled = restyle(python, black_settings(config.output, config.spec))
    files = {name: f"{header(name, '//')}\n{text}" for name, text in cpp.items()}
    for name, text in styled.items():
        files[name] = (
            header(name, "#") + _UNCHECKED * name.startswith("_support") + text
        )
    return Output(files, (".py", ".h", ".cc"))


@cache
def _support(suffix: str) -> dict[str, str]:
    """The files that every package has."""
    paths = sorted(_SUPPORT.glob(f"*{suffix}"))
    return {f"_support/{path.name}": path.read_text("utf-8") for path in paths}


def _build_settings(model: Model, config: Config) -> dict[str, list[str]]:
    """The arguments of `Build` in support/build.py."""

    def folders(names: Iterable[str]) -> list[str]:
        return [
            name if os.path.isabs(name) else _relative(config.spec / name, config)
            for name in names
        ]

    specs = {Path(op.declared_name.location.path) for op in model.ops}
    settings = {
        "specs": sorted(_relative(path, config) for path in specs),
        "sources": [_relative(path, config) for path in config.extension_sources],
        "cxx_flags": list(config.extension_cxx_flags),
        "nvcc_flags": list(config.extension_nvcc_flags),
        "include_dirs": folders([*config.extension_include_dirs, "."]),
        "library_dirs": folders(config.extension_library_dirs),
        "libraries": list(config.extension_libraries),
    }
    return {name: values for name, values in settings.items() if values}


def _relative(path: Path, config: Config) -> str:
    return Path(os.path.relpath(path, config.output)).as_posix()
