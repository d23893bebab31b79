"""The C++ files that Paddle's build expects."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from generator.model.arguments import plain_attr
from generator.model.ops import Attr, Chain, Model
from generator.output import Output, header
from generator.targets.naming import checksum
from generator.targets.templates import environment

from . import kernel_key, syntax, var_types
from .includes import includes
from .layout import wrap

SHARDS = 4

# What 2.x and 3.x spell differently.
_SPELLINGS = {
    False: {"errors": "phi::errors", "dense_var": "LOD_TENSOR"},
    True: {"errors": "common::errors", "dense_var": "DENSE_TENSOR"},
}


def render(model: Model, vendor_headers: Sequence[str]) -> Output:
    helpers = syntax.HELPERS | kernel_key.HELPERS | {"var_types": var_types.of}
    env = environment(__file__, helpers)
    env.globals.update(_SPELLINGS[model.is_3x])
    operators, signatures = _files(model)
    bodies = {
        name: env.get_template(template).render(chains=chains)
        for template, files in (
            ("operators.cc.j2", operators),
            ("signatures.cc.j2", signatures),
        )
        for name, chains in files.items()
    }
    bodies["ops_extra_info.cc"] = env.get_template("extra_info.cc.j2").render(
        extras=sorted(_extras(model).items())
    )
    files = {
        name: header(name, "//") + includes(body, vendor_headers) + wrap(body)
        for name, body in bodies.items()
    }
    return Output(files, ".cc")


def _files(model: Model) -> tuple[dict[str, list[Chain]], dict[str, list[Chain]]]:
    """The chains in each file of operators, and in each file of signatures."""
    operators: dict[str, list[Chain]] = {}
    signatures: dict[str, list[Chain]] = {}
    for chain in model.chains:
        set_name = chain.head.entry.set
        if set_name == "main":
            shards = [
                operators.setdefault(f"generated_op{number + 1}.cc", [])
                for number in range(SHARDS)
            ]
            # By its own name alone, so that a new op moves no other.
            shards[checksum(chain.head.type) % SHARDS].append(chain)
            signatures.setdefault("generated_sig.cc", []).append(chain)
        else:
            operators.setdefault(f"generated_{set_name}_op.cc", []).append(chain)
            signatures.setdefault(f"generated_{set_name}_sig.cc", []).append(chain)
    return operators, signatures


def _extras(model: Model) -> dict[str, list[Attr]]:
    """Paddle reads the extra attributes of its hand-written ops from this file too."""
    return dict(reversed(list(_extras_in_order(model))))


def _extras_in_order(model: Model) -> Iterator[tuple[str, list[Attr]]]:
    for compat in (*(chain.head.compat for chain in model.chains), *model.hand_written):
        attrs = [plain_attr(each) for each in compat.extra_attrs]
        yield from ((type, attrs) for type in compat.registered_types if attrs)
