"""From the model to the files of a package."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from generator.config import Config, black_settings
from generator.findings import Finding
from generator.model.ops import Chain, Model
from generator.targets.files import Output, header
from generator.targets.templates import environment

from . import functions, names, syntax
from .layout import Wrapped, restyle, wrap

FORMAT_VERSION = 1
INDEX = "__init__.py"

_IMPORTED = frozenset(name.encode() for name in names.IMPORTED)
_NAMES_ONLY = bytes.maketrans(b"()[]{},.:=", b" " * 10)
_ENVIRONMENT = environment(__file__, {**names.HELPERS, **syntax.HELPERS})
_OPS, _REGISTRY, _INDEX = (
    _ENVIRONMENT.get_template(f"{name}.py.j2") for name in ("ops", "registry", "index")
)


def unexpressible(model: Model) -> list[Finding]:
    return []  # phi_sim has the whole dialect


def draft(model: Model, config: Config) -> Callable[[], Output]:
    chains = [c for c in model.chains if c.head.delegation or any(c.registered())]
    exports = {names.module(c.head): functions.names_of(c.head) for c in chains}
    files = _modules(chains)
    registry = _REGISTRY.render(format_version=FORMAT_VERSION, modules=config.modules)
    index = _INDEX.render(
        exports=sorted(exports.items()),
        functions=sorted(name for own in exports.values() for name in own),
    )
    for name, text in (("_registry.py", registry), (INDEX, index)):
        files[name] = wrap(header(name, "#") + text)
    style = black_settings(config.output, config.spec)
    return lambda: Output(restyle(files, style), ".py")


def _modules(chains: Sequence[Chain]) -> dict[str, Wrapped]:
    files = {}
    for chain in chains:
        name = f"{names.module(chain.head)}.py"
        code = _OPS.render(chain=chain, functions=functions.of(chain.head))
        title = f'"""The op `{chain.head.type}`."""\n\n'
        files[name] = wrap(header(name, "#") + title + _imports(code) + code)
    return files


def _imports(code: str) -> str:
    """Exactly what the code uses outside its strings."""
    bare = b"".join(code.encode().split(b'"')[::2]).replace(b".dtype_of", b"")
    return _import_lines(_IMPORTED.intersection(bare.translate(_NAMES_ONLY).split()))


@cache
def _import_lines(used: frozenset[bytes]) -> str:
    wanted = [name for name in names.IMPORTED if name.encode() in used]
    framework = ", ".join(name for name in wanted if name != "Sequence")
    return (
        "from collections.abc import Sequence\n\n" * (b"Sequence" in used)
        + wrap(f"\nfrom phi_sim.framework import {framework}\n\n").text[1:]
        * bool(framework)
        + "from ._registry import registry\n"
    )
