"""Rules that compare an op with the op of its type in an installed Paddle."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from generator.evidence.wheel import Attribute, InstalledOp, Slot, Wheel
from generator.findings import Finding, Location, did_you_mean, finding, nearest, rule
from generator.findings.spelling import is_one_slip
from generator.model.ops import Attr, Model, Op, Var
from generator.source import Text

from .cpp_names import UNKNOWN_KERNEL, kernel_names
from .outcome import Outcome

DIFFERS_FROM_PADDLE = rule(
    "differs-from-paddle",
    summary="An entry differs from the installed Paddle's op.",
    reason="A program that was built or saved with that Paddle would have another"
    " meaning. A difference that five or more ops share is reported once.",
    fix="Make the entry, or its compat entry, agree with that Paddle.",
)
NOT_IN_PADDLE = rule(
    "not-in-paddle",
    summary="The installed Paddle has no op of this type.",
    reason="Nothing was compared. This is expected for a new op.",
    fix="If Paddle has the op under a legacy name, give that name in `op_compat.yaml`.",
    severity="note",
)

_MANY = 5  # ops with the same difference
_DIFFERENCE = re.compile(r"(`(\w+)` of Paddle \S+) (.*)", re.DOTALL)
_NO_OP = "it has no such op"
_NO_KERNEL = "compared, but for a kernel that may be another device's"
_FLAGS = {
    "duplicable": "a list",
    "dispensable": "optional",
    "intermediate": "intermediate",
    "extra": "extra",
}


def against_wheel(model: Model, wheel: Wheel) -> Iterator[Outcome]:
    """Of each program op. A grad op has no proto, so only its type and kernels count."""
    paddle = f"Paddle {wheel.version}"
    used = {name for op in model.ops for name in kernel_names(op)}
    unused = sorted(wheel.kernels.difference(used))
    for op in filter(lambda op: op.kernel, model.ops):
        if op.type not in wheel.types:
            message = f"{paddle} has no op `{op.type}`, so nothing was compared"
            if closest := nearest(op.type, wheel.types):
                message += f"; the nearest is `{closest}`"
            yield Outcome(op, [finding(NOT_IN_PADDLE, op.type, message)], _NO_OP)
            continue
        absent = [name for name in kernel_names(op) if name not in wheel.kernels]
        found = [
            finding(
                UNKNOWN_KERNEL, name, f"{paddle} registers no kernel `{name}`{hint}"
            )
            for name in absent
            if (hint := _kernel_meant(name, wheel.types[op.type], wheel, unused))
        ]
        gap = _NO_KERNEL if len(found) < len(absent) else None
        if op.type in wheel.ops:
            found += (
                finding(DIFFERS_FROM_PADDLE, at, f"`{op.type}` of {paddle} {clause}")
                for at, clause in _differences(op, wheel.ops[op.type])
            )
        yield Outcome(op, found, gap)


def _kernel_meant(name: str, usual: str, wheel: Wheel, unused: list[str]) -> str:
    """A clause, or nothing where the kernel may be one of a device that it lacks."""
    if usual in wheel.kernels:
        return did_you_mean(name, [usual, *unused]) or f"; the op has `{usual}`"
    return did_you_mean(name, [other for other in unused if is_one_slip(name, other)])


def condensed(findings: Iterable[Finding]) -> list[Finding]:
    """A difference that many ops share is kept once. Those in one place are joined."""
    others = []
    by_clause = defaultdict(list)
    for found in findings:
        parts = _DIFFERENCE.match(found.message)
        if parts and found.code == DIFFERS_FROM_PADDLE.code:
            by_clause[parts[3]].append((found, parts))
        else:
            others.append(found)
    by_place: dict[Location, Finding] = {}
    for clause, sharing in by_clause.items():
        if len(sharing) >= _MANY:
            sharing.sort(key=lambda pair: pair[1][2])
            names = ", ".join(parts[2] for _, parts in sharing[1:_MANY])
            more = ", ..." * (len(sharing) > _MANY)
            clause += f" (the same in {len(sharing) - 1} other ops: {names}{more})"
            del sharing[1:]
        for found, parts in sharing:
            before = by_place.get(found.location)
            subject = f"{before.message}; it" if before else parts[1]
            by_place[found.location] = found._replace(message=f"{subject} {clause}")
    return [*others, *by_place.values()]


_Difference = tuple[Text, str]  # where, and what is true of Paddle's op


def _differences(op: Op, theirs: InstalledOp) -> Iterator[_Difference]:
    yield from _slots(op, "input", op.proto_inputs, theirs.inputs)
    yield from _slots(op, "output", op.outputs, theirs.outputs)
    yield from _attributes(op, theirs)
    if theirs.has_grad and not op.backward:
        yield op.declared_name, "has a grad op, and this entry has no `backward`"


def _slots(
    op: Op, role: str, ours: Sequence[Var], theirs: Mapping[str, Slot]
) -> Iterator[_Difference]:
    unmatched = [name for name in theirs if all(name != var.name for var in ours)]
    for var in ours:
        if var.name not in theirs:
            yield _added(role, var, unmatched)
            continue
        flags = theirs[var.name].flags
        for flag, said in _FLAGS.items():
            if (flag in flags) != (flag in var.flags):
                negation = "" if flag in flags else "not "
                clause = f"has the {role} `{var.name}` as {negation}{said}"
                yield var.declared.name, clause
    for name in unmatched:
        yield op.declared_name, f"has the {role} `{name}`, which is missing here"


def _added(role: str, ours: Var | Attr, unmatched: list[str]) -> _Difference:
    closest = nearest(ours.name, unmatched)
    hint = f", but `{closest}`" if closest else ""
    return ours.declared.name, f"has no {role} `{ours.name}`{hint}"


def _attributes(op: Op, theirs: InstalledOp) -> Iterator[_Difference]:
    ours = {attr.name for attr in (*op.attrs, *op.extra_attrs)}
    unmatched = [name for name in theirs.attrs if name not in ours]
    for attr in op.attrs:
        if attr.name in theirs.attrs:
            yield from _attribute(attr, theirs.attrs[attr.name])
        elif attr.name in theirs.extra_attrs:
            yield attr.declared.name, f"has `{attr.name}` as an extra attribute"
        else:
            yield _added("attribute", attr, unmatched)
    for attr in op.extra_attrs:
        in_proto = theirs.attrs.get(attr.name)
        if attr.name in theirs.extra_attrs:
            yield from _default(attr, theirs.extra_attrs[attr.name])
        elif in_proto and in_proto.is_extra:
            yield from _attribute(attr, in_proto)
        elif in_proto:
            yield attr.declared.name, f"has `{attr.name}` in its proto, not as an extra"
        else:
            yield _added("extra attribute", attr, [*theirs.extra_attrs.keys() - ours])
    for name in unmatched:
        clause = f"has the attribute `{name}` ({theirs.attrs[name].type})"
        yield op.declared_name, f"{clause}, which is missing here"
    for name in sorted(theirs.extra_attrs.keys() - ours - {*unmatched}):
        yield op.declared_name, f"has the extra attribute `{name}`, which is missing here"


def _attribute(attr: Attr, theirs: Attribute) -> Iterator[_Difference]:
    at = attr.declared.name
    if attr.stored != theirs.type:
        yield at, f"stores `{attr.name}` as {theirs.type}, not {attr.stored}"
    elif theirs.has_default:
        yield from _default(attr, theirs.default)
    elif attr.default:
        yield at, f"has no default for `{attr.name}`"
    if attr.support_tensor != theirs.support_tensor:
        verb = "lets" if theirs.support_tensor else "does not let"
        yield at, f"{verb} `{attr.name}` hold a tensor (`support_tensor`)"


def _default(attr: Attr, theirs: object) -> Iterator[_Difference]:
    ours, default = attr.default, attr.declared.default
    said = f"defaults `{attr.name}` to {_shown(theirs)}"
    if ours is None or default is None:
        yield attr.declared.name, f"{said}, and here it has no default"
    elif not _same(ours.value, theirs):
        yield default.text, f"{said}, not {_shown(ours.value)}"


def _same(ours: object, theirs: object) -> bool:
    """None is a value that only C++ knows. Paddle rounds floats to 32 bits."""
    if isinstance(ours, tuple) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(_same, ours, theirs))
    if isinstance(ours, (int, float)) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-6) or repr(ours) == repr(theirs)
    return ours is None or theirs is None or ours == theirs


def _shown(value: object) -> str:
    if isinstance(value, (list, tuple)):
        return "{" + ", ".join(map(_shown, value)) + "}"
    if isinstance(value, str):
        return f'"{value}"'
    return f"{value:.7g}" if isinstance(value, float) else str(value).lower()
