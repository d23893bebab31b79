"""The Python package that phi_sim runs."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from generator.model.ops import Model
from generator.output import Output, header
from generator.targets.templates import environment

from . import functions, names, syntax
from .layout import laid_out

FORMAT_VERSION = 1
INDEX = "__init__.py"

# Each pattern starts with its name, which is much the fastest to search for.
_USES = {name: re.compile(rf"{name}\b(?<![\w.]{name})") for name in names.IMPORTED}


def render(
    model: Model, modules: Sequence[str], black_settings: Mapping[str, Any]
) -> Output:
    env = environment(__file__, {**names.HELPERS, **syntax.HELPERS})
    template = env.get_template("ops.py.j2")
    files = {}
    exports: dict[str, list[str]] = {}
    for chain in model.chains:
        own = functions.of(chain.head)
        if own or any(chain.registered()):
            stem = names.module(chain.head)
            code = template.render(chain=chain, functions=own)
            title = f'"""The op `{chain.head.type}`."""\n\n'
            files[f"{stem}.py"] = title + _imports(code) + code
            exports[stem] = [each.name for each in own]
    files["_registry.py"] = env.get_template("registry.py.j2").render(
        format_version=FORMAT_VERSION, modules=list(modules)
    )
    files[INDEX] = env.get_template("index.py.j2").render(
        exports=sorted(exports.items()),
        functions=sorted(name for own in exports.values() for name in own),
    )
    files = {name: header(name, "#") + text for name, text in files.items()}
    return Output(laid_out(files, black_settings), ".py", INDEX)


def _imports(code: str) -> str:
    """Exactly what the code uses outside its strings."""
    code = "".join(code.split('"')[::2])
    used = [name for name, use in _USES.items() if use.search(code)]
    framework = ", ".join(name for name in used if name != "Sequence")
    return (
        "from collections.abc import Sequence\n\n" * ("Sequence" in used)
        + f"from phi_sim.framework import {framework}\n\n" * bool(framework)
        + "from ._registry import registry\n"
    )
