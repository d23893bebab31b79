"""The Python package that phi_sim runs."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from generator.model.ops import Model
from generator.output import Output, header
from generator.targets.templates import environment

from . import functions, names, syntax
from .layout import restyle, wrap

FORMAT_VERSION = 1
INDEX = "__init__.py"

_IMPORTABLE = re.compile(r"[ (=\[]([A-Z]\w+|dtype_of)")


def render(
    model: Model, modules: Sequence[str], black_settings: Mapping[str, Any]
) -> Output:
    env = environment(__file__, {**names.HELPERS, **syntax.HELPERS})
    body, module = env.get_template("ops.py.j2"), env.get_template("module.py.j2")
    files = {}
    exports: dict[str, list[str]] = {}
    for chain in model.chains:
        own = functions.of(chain.head)
        if not (own or any(chain.registered())):
            continue
        code = body.render(chain=chain, functions=own)
        used = set(_IMPORTABLE.findall("".join(code.split('"')[::2])))
        stem = names.module(chain.head)
        imports = [name for name in names.IMPORTED if name in used]
        files[f"{stem}.py"] = module.render(op=chain.head, imports=imports, body=code)
        exports[stem] = [each.name for each in own]
    files["_registry.py"] = env.get_template("registry.py.j2").render(
        format_version=FORMAT_VERSION, modules=list(modules)
    )
    files[INDEX] = env.get_template("index.py.j2").render(
        exports=sorted(exports.items()),
        functions=sorted(name for own in exports.values() for name in own),
    )
    files = {name: header(name, "#") + wrap(text) for name, text in files.items()}
    return Output(restyle(files, black_settings), ".py", INDEX)
