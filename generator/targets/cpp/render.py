"""From the model to the files, by set and shard."""

from __future__ import annotations

from types import SimpleNamespace

from jinja2 import Template

from generator.config import Config
from generator.model.ops import Attr, Chain, DTypeOf, Model, attr_as_declared
from generator.targets import cpp_source
from generator.targets.cpp_line_breaks import wrap
from generator.targets.files import Output, header
from generator.targets.naming import checksum
from generator.targets.templates import environment, helpers_in

from . import kernel_key, syntax
from .includes import includes

SHARDS = 4

# What 2.x and 3.x spell differently.
_SPELLINGS = {
    False: SimpleNamespace(errors="phi::errors", dense_var="LOD_TENSOR"),
    True: SimpleNamespace(errors="common::errors", dense_var="DENSE_TENSOR"),
}

_ENVIRONMENT = environment(__file__, helpers_in(syntax, kernel_key, cpp_source))
_ENVIRONMENT.tests.update(
    attribute=lambda value: isinstance(value, Attr),
    dtype_of=lambda value: isinstance(value, DTypeOf),
)
_OPERATORS, _SIGNATURES, _EXTRA_INFO = (
    _ENVIRONMENT.get_template(f"{name}.cc.j2")
    for name in ("operators", "signatures", "extra_info")
)


def render(model: Model, config: Config) -> Output:
    files = {}

    def add(name: str, template: Template, **context: object) -> None:
        body = template.render(context, spelling=_SPELLINGS[model.is_3x])
        headers = includes(body, config.cpp_includes)
        files[name] = header(name, "//") + headers + wrap(body)

    operators, signatures = _files(model)
    for name, chains in operators.items():
        add(name, _OPERATORS, chains=chains)
    for name, chains in signatures.items():
        add(name, _SIGNATURES, chains=chains)
    add("ops_extra_info.cc", _EXTRA_INFO, extras=sorted(_extras(model).items()))
    return Output(files, ".cc")


def _files(model: Model) -> tuple[dict[str, list[Chain]], dict[str, list[Chain]]]:
    """The chains in each file of operators, and in each file of signatures."""
    operators: dict[str, list[Chain]] = {}
    signatures: dict[str, list[Chain]] = {}
    for chain in model.chains:
        set_name = chain.head.set
        if set_name == "main":
            shards = [
                operators.setdefault(f"generated_op{number + 1}.cc", [])
                for number in range(SHARDS)
            ]
            # The shard depends only on the name, so a new op moves no other op.
            shards[checksum(chain.head.type) % SHARDS].append(chain)
            signatures.setdefault("generated_sig.cc", []).append(chain)
        else:
            operators.setdefault(f"generated_{set_name}_op.cc", []).append(chain)
            signatures.setdefault(f"generated_{set_name}_sig.cc", []).append(chain)
    return operators, signatures


def _extras(model: Model) -> dict[str, list[Attr]]:
    """Paddle reads the extra attributes of its hand-written ops from this file too."""
    extras: dict[str, list[Attr]] = {}
    for compat in (*(chain.head.compat for chain in model.chains), *model.hand_written):
        readable = [arg for arg in compat.extra_attrs if not arg.is_guess]
        if attrs := list(map(attr_as_declared, readable)):
            for type in compat.registered_types:
                extras.setdefault(type, attrs)
    return extras
