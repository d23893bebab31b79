"""Finding the ops to explain, in every view that has them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from generator.config import Config
from generator.errors import SpecError, UsageError
from generator.findings import did_you_mean
from generator.folders import Folder
from generator.lowerings import eager, pir
from generator.model.names import EAGER, PIR, base_name
from generator.model.ops import Chain, Model, Op
from generator.model.selection import matching_chains, why_absent
from generator.pipeline import analyse


@dataclass
class Subject:
    """One definition of an op, with its grad ops. Views may have different ones."""

    chain: Chain
    views: list[str] = field(default_factory=list)
    functions: list[eager.EagerFunction] = field(default_factory=list)
    pir_ops: list[pir.PirOp] = field(default_factory=list)


def find_subjects(
    config: Config,
    pattern: str,
    views: Sequence[str] = (),
    folder: Folder | None = None,
) -> list[Subject]:
    """By a name in any view, or a shell pattern. Errors in other ops do not stop it."""
    analysis = analyse(config, folder, views)
    subjects = _subjects(analysis.models, pattern)
    shown = {op.name for each in subjects for op in each.chain.ops}
    shown |= {base_name(each.chain.ops[-1].backward or "") for each in subjects}
    errors = [
        each
        for each in analysis.errors
        if not (subjects and each.op)
        or each.op in shown
        or fnmatchcase(each.op, pattern)
    ]
    if errors:
        raise SpecError(errors, "mend the spec first")
    if not subjects:
        raise UsageError(_absence(analysis.models, pattern, views))
    return subjects


def _subjects(models: Mapping[str, Model], pattern: str) -> list[Subject]:
    functions = eager.functions(models[EAGER]) if EAGER in models else {}
    pir_ops = pir.ops(models[PIR]) if PIR in models else {}
    if named := pir_ops.get(pattern):
        pattern = named.op.api_name
    found: dict[Chain, Subject] = {}
    for view, model in models.items():
        for chain in matching_chains(model, pattern.removeprefix(pir.PREFIX)):
            found.setdefault(chain, Subject(chain)).views.append(view)
    for _, function in sorted(functions.items()):
        if function.chain in found:
            found[function.chain].functions.append(function)
    owners: dict[Op, Subject] = {
        op: each
        for each in found.values()
        if PIR in each.views
        for op in each.chain.ops
    }
    for pir_op in pir_ops.values():
        if pir_op.op in owners:
            owners[pir_op.op].pir_ops.append(pir_op)
    subjects = list(found.values())
    if any(not each.chain.head.prefix for each in subjects):
        # One view's sparse op does not answer to the name of another view's dense op.
        subjects = [each for each in subjects if not _is_sparse_twin(each, pattern)]
    return sorted(subjects, key=lambda each: each.chain.head.type)


def _is_sparse_twin(subject: Subject, name: str) -> bool:
    return any(op.prefix and op.name == name for op in subject.chain.ops)


def _absence(models: Mapping[str, Model], name: str, views: Sequence[str]) -> str:
    where = f" in the {' or '.join(views)} view" if views else ""
    reasons = [why_absent(model, name) for model in models.values()]
    if all(reasons):
        return f"`{name}` is not generated{where}: {reasons[0]}"
    known = {n for m in models.values() for op in m.ops for n in (op.api_name, op.type)}
    return f"no op{where} is named `{name}`{did_you_mean(name, sorted(known))}"
