"""Finding the ops to explain, in every view that has them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from generator.evidence.cpp import Index, Mention, Place, mentions_of
from generator.evidence.cpp.mentions import places_for
from generator.findings import did_you_mean
from generator.lowerings import eager, extension, pir
from generator.model.names import EAGER, EXTENSION, PIR
from generator.model.ops import Chain, Model, Op
from generator.model.selection import matching_chains, why_absent


@dataclass
class Subject:
    """One definition of an op, with its grad ops. Views may have different ones."""

    chain: Chain
    views: list[str] = field(default_factory=list)
    functions: list[eager.EagerFunction] = field(default_factory=list)
    pir_ops: dict[str, list[pir.PirOp]] = field(default_factory=dict)  # by view
    sources: Index | None = None

    def cpp(self, op: Op) -> Iterator[tuple[Mention, list[Place]]]:
        """Each C++ name of one of its ops, with its places in the sources."""
        if self.sources is not None:
            for mention in mentions_of(op):
                yield mention, [*places_for(mention, self.sources)]


def matching_subjects(
    models: Mapping[str, Model], pattern: str, extension_name: str
) -> list[Subject]:
    functions = eager.functions(models.get(EAGER, Model()))
    pir_ops = {
        PIR: pir.ops(models.get(PIR, Model())),
        EXTENSION: extension.ops(models.get(EXTENSION, Model()), extension_name),
    }
    custom_name = extension.PREFIX + pattern.removeprefix(extension.PREFIX)
    if named := pir_ops[PIR].get(pattern) or pir_ops[EXTENSION].get(custom_name):
        pattern = named.op.api_name
    found: dict[Chain, Subject] = {}
    for view, model in models.items():
        for chain in matching_chains(model, pattern.removeprefix(pir.PREFIX)):
            if view != EAGER or eager.has_function(chain.head):
                found.setdefault(chain, Subject(chain)).views.append(view)
    for _, function in sorted(functions.items()):
        if function.chain in found:
            found[function.chain].functions.append(function)
    subjects = list(found.values())
    for view, ops in pir_ops.items():
        owners = {op: s for s in subjects if view in s.views for op in s.chain.ops}
        for pir_op in ops.values():
            if owner := owners.get(pir_op.op):
                owner.pir_ops.setdefault(view, []).append(pir_op)
    if any(not subject.chain.head.prefix for subject in subjects):
        # The name of a dense op in one view does not mean the sparse op of another.
        subjects = [s for s in subjects if not _is_sparse_twin(s, pattern)]
    return sorted(subjects, key=lambda subject: subject.chain.head.type)


def _is_sparse_twin(subject: Subject, name: str) -> bool:
    return any(op.prefix and op.name == name for op in subject.chain.ops)


def absence(models: Mapping[str, Model], name: str, views: Sequence[str]) -> str:
    """Why no op matches `name`."""
    where = f" in the {' or '.join(views)} view" if views else ""
    if matching_chains(models.get(EAGER, Model()), name):
        return f"`{name}` is not generated{where}: {eager.NEEDS_KEY}"
    reasons = [why_absent(model, name) for model in models.values()]
    if all(reasons):
        return f"`{name}` is not generated{where}: {reasons[0]}"
    known = {n for m in models.values() for op in m.ops for n in (op.api_name, op.type)}
    return f"no op{where} is named `{name}`{did_you_mean(name, sorted(known))}"
