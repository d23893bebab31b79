"""From the model to the files of a package."""

from __future__ import annotations

from collections.abc import Sequence

from generator.config import Config, black_settings
from generator.lowerings.python_signature import aliases
from generator.model.ops import Chain, Model
from generator.targets.black_style import Wrapped, restyle, wrap
from generator.targets.files import Output, header
from generator.targets.templates import environment

from . import functions, names, syntax
from .imports import Imports

FORMAT_VERSION = 1
INDEX = "__init__.py"

_ENVIRONMENT = environment(__file__, {**names.HELPERS, **syntax.HELPERS})
_OPS, _REGISTRY, _INDEX = (
    _ENVIRONMENT.get_template(f"{name}.py.j2") for name in ("ops", "registry", "index")
)


def render(model: Model, config: Config) -> Output:
    chains = [c for c in model.chains if c.head.delegation or any(c.registered())]
    exports = {names.module(c.head): names.functions(c.head) for c in chains}
    every = [function for own in exports.values() for function in own]
    other_names = aliases(every)
    files = _modules(chains)
    registry = _REGISTRY.render(format_version=FORMAT_VERSION, modules=config.modules)
    index = _INDEX.render(
        exports=sorted(exports.items()),
        aliases=other_names,
        functions=sorted([*(function.identifier for function in every), *other_names]),
    )
    for name, text in (("_registry.py", registry), (INDEX, index)):
        files[name] = wrap(header(name, "#") + text)
    style = black_settings(config.output, config.spec)
    return Output(restyle(files, style), ".py")


def _modules(chains: Sequence[Chain]) -> dict[str, Wrapped]:
    files = {}
    for chain in chains:
        name = f"{names.module(chain.head)}.py"
        uses = Imports()
        own = functions.of(chain.head, uses)
        code = _OPS.render(chain=chain, functions=own, uses=uses)
        title = f'"""The op `{chain.head.type}`."""\n\n'
        files[name] = wrap(header(name, "#") + title + uses.lines() + code)
    return files
