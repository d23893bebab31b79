"""The entries of a spec, as `opgen test --paddle` calls them in an installed Paddle."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from generator.lowerings.python_signature import python_value, signature_of
from generator.model.names import EAGER
from generator.model.ops import Chain, Literal, Op, Operand, Source, Var
from generator.model.testable import op_with_kernel
from generator.project import Project
from phi_sim.schema.proto import REQUIRED
from phi_sim.testing.installed import Entry, InstalledSuite
from phi_sim.testing.subject import Declaration, Parameter


def installed_suite(
    project: Project, python: str, timeout: float, seed: int
) -> Callable[[], InstalledSuite]:
    """How a worker loads the suite."""
    config, chains = project.config, project.model(EAGER).chains
    entries = [_entry(chain) for chain in chains if not chain.head.is_grad]
    return partial(
        InstalledSuite, entries, python, timeout, seed, config.spec, config.samples
    )


def _entry(chain: Chain) -> Entry:
    op = chain.head
    keys = op.kernel.data_type if op.kernel else op.inputs[:1]
    return Entry(
        _declaration(chain),
        str(op.prefix),
        tuple(map(_kernel, chain.ops)),
        tuple(map(_dtype_source, keys)),
    )


def _dtype_source(operand: Operand) -> str:
    if isinstance(operand, Literal):
        return str(python_value(operand.value, "DATA_TYPE"))
    return str(operand.declared.name)


def _declaration(chain: Chain) -> Declaration:
    op, *grads = chain.ops
    signature = signature_of(op)
    in_place = {
        str(old.declared.name): str(new.declared.name) for old, new in op.inplace
    }
    views = [str(var.declared.name) for var, _ in op.view]
    is_always_in_place = op.declared_name != op.name
    return Declaration(
        str(op.prefix + op.declared_name),
        tuple(
            Parameter(
                str(p.of.declared.name),
                p.of.declared.type.name,
                REQUIRED if p.is_required else p.default,
            )
            for p in signature.parameters
        ),
        tuple(str(var.declared.name) for var in signature.results),
        tuple(str(grad.api_name) for grad in grads),
        _wired(grads, Source.INPUT_GRAD, op.inputs),
        _wired(grads, Source.OUTPUT_GRAD, op.outputs),
        {} if is_always_in_place else in_place,
        (*views, *(in_place if is_always_in_place else ())),
    )


def _wired(
    grads: Sequence[Op], source: Source, slots: Sequence[Var]
) -> tuple[str, ...]:
    """The slots whose gradient the grad op has. All, if it invokes hand-written C++."""
    if grads and (wiring := grads[0].wiring):
        wires = *wiring.inputs, *wiring.outputs
        slots = [wire.of for wire in wires if wire.source is source]
    return tuple(str(var.declared.name) for var in slots) if grads else ()


def _kernel(op: Op) -> str:
    """That for dense tensors. Empty for a grad op that other ops compute."""
    if (target := op_with_kernel(op)) and target.kernel:
        return str(target.kernel.usual_variant.func)
    return "" if op.is_grad else str(op.name)  # it invokes hand-written C++
