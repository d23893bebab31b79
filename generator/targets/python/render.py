"""From the model to the files of a package."""

from __future__ import annotations

from collections.abc import Sequence

from generator.config import Config, black_settings
from generator.lowerings.python_signature import PythonFunction, aliases
from generator.model.ops import Chain, Model
from generator.targets import python_source
from generator.targets.black_style import restyle, wrap
from generator.targets.files import Output, header
from generator.targets.templates import environment, helpers_in

from . import functions, names, syntax
from .imports import Imports

FORMAT_VERSION = 1

_ENVIRONMENT = environment(__file__, helpers_in(names, syntax, python_source))
_OPS, _REGISTRY, _INDEX = (
    _ENVIRONMENT.get_template(f"{name}.py.j2") for name in ("ops", "registry", "index")
)


def render(model: Model, config: Config) -> Output:
    chains = [c for c in model.chains if c.head.delegation or any(c.registered())]
    files, exports = {}, {}
    for chain in chains:
        module, own = names.module(chain.head), names.functions(chain.head)
        files[f"{module}.py"], exports[module] = _module(chain, own), own
    every = [function for own in exports.values() for function in own]
    other_names = aliases(every)
    registry = _REGISTRY.render(format_version=FORMAT_VERSION, modules=config.modules)
    index = _INDEX.render(
        exports=sorted(exports.items()),
        aliases=other_names,
        functions=sorted([*(function.identifier for function in every), *other_names]),
    )
    files |= {"_registry.py": registry, "__init__.py": index}
    wrapped = {name: wrap(header(name, "#") + text) for name, text in files.items()}
    return Output(restyle(wrapped, black_settings(config.output, config.spec)), ".py")


def _module(chain: Chain, own: Sequence[PythonFunction]) -> str:
    uses = Imports()
    printed = [functions.printed(chain.head, function, uses) for function in own]
    code = _OPS.render(chain=chain, functions=printed, uses=uses)
    return f'"""The op `{chain.head.type}`."""\n\n' + uses.lines() + code
