"""Whether the call that an entry describes fits a C++ declaration."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import combinations
from typing import NamedTuple

from generator.evidence.cpp import Function, Parameter
from generator.findings.formats import count
from generator.model.ops import (
    Attr,
    InferMeta,
    Kernel,
    Literal,
    Op,
    Operand,
    Var,
    Variant,
    Wire,
)
from generator.source import Text

from .same_meta import copies_meta

ROLES = ("input", "attribute", "output")
# The types of a C++ parameter that an attribute reaches besides its own: through the
# conversions of Paddle's executors, and through those of a direct call in C++.
_STORED_AS = {
    **dict.fromkeys(("bool", "int64_t", "float", "double"), ("Scalar",)),
    "int": ("Scalar", "IntArray", "DataType", "DataLayout", "Place"),
    "str": ("Scalar", "DataLayout"),
    "int[]": ("IntArray", "int64_t[]", "Scalar[]"),
    "int64_t[]": ("IntArray", "Scalar[]"),
    **dict.fromkeys(("bool[]", "float[]", "double[]"), ("Scalar[]",)),
    "DataType": ("int",),
}
_CONVERTS_TO = {
    "int": ("Scalar", "int64_t"),
    "float": ("Scalar", "double"),
    **dict.fromkeys(("bool", "int64_t", "double", "str"), ("Scalar",)),
    **dict.fromkeys(("int[]", "int64_t[]"), ("IntArray",)),
}
_IN_SPMD = _CONVERTS_TO | {"int64_t": ("Scalar", "int"), "IntArray": ("int64_t[]",)}


class Passed(NamedTuple):
    """One argument of the call."""

    name: Text
    operand: Operand
    role: str
    kind: Text | None = None  # of a tensor that a kernel gets


class Call(NamedTuple):
    func: Text
    arguments: Sequence[Passed]
    is_kernel: bool
    # Eager code calls the function itself. The executors pass each role's
    # arguments separately, and convert the attributes.
    is_direct: bool
    may_leave_some: bool = False  # the function need not take the last arguments
    # The entry's kernels share one `param`, so each gets every attribute.
    is_one_of_several: bool = False
    converts: Mapping[str, Sequence[str]] | None = None  # in a direct call


class Misfit(NamedTuple):
    at: Text
    clause: str  # whose subject is the function
    is_harmless: bool = False


class Fit(NamedTuple):
    function: Function
    misfits: list[Misfit]


def kernel_call(op: Op, variant: Variant, *, is_direct: bool) -> Call | None:
    """None if `param` has an unknown name, which another rule reports."""
    if op.kernel is None or (passed := _passed(op, op.kernel)) is None:
        return None
    kinds = {
        "input": (kind for _, kind in variant.kinds),
        "output": iter(variant.output_kinds),
    }

    def kind_of(argument: Passed) -> Text | None:
        if argument.role not in kinds:
            return None
        if variant.kinds or variant.output_kinds:
            return next(kinds[argument.role], None)
        # Without kinds, an executor passes whatever tensor it is given.
        return argument.name.piece("dense") if is_direct else None

    arguments = [argument._replace(kind=kind_of(argument)) for argument in passed]
    is_one_of_several = len(op.kernel.variants) > 1
    return Call(
        variant.func, arguments, True, is_direct, is_one_of_several=is_one_of_several
    )


def infer_meta_call(op: Op, *, is_direct: bool, in_programs: bool) -> Call | None:
    """Without `param`, a static graph offers the function the kernel's arguments."""
    if (meta := op.infer_meta) is None:
        return None
    is_offered = not is_direct and meta.terms is None
    passed = _passed(op, op.kernel if is_offered and op.kernel else meta)
    if passed is None:
        return None
    converts = None if in_programs else _CONVERTS_TO  # a program widens no number
    return Call(meta.func, passed, False, is_direct, is_offered, converts=converts)


def spmd_call(op: Op, func: Text, overloads: Sequence[Function]) -> Call | None:
    """The rule gets the kernel's arguments. A few of Paddle's get all of the op's."""
    if op.kernel is None or (passed := _passed(op, op.kernel)) is None:
        return None
    given = [argument for argument in passed if argument.role != "output"]
    every = [_argument(p.declared.name, p, op) for p in op.parameters]
    usual, other = (
        Call(func, a, False, True, converts=_IN_SPMD) for a in (given, every)
    )
    fit = closest(other, overloads)
    return other if fit and not fit.misfits else usual


def composite_call(op: Op, *, as_written: bool) -> Call | None:
    """Eager code ignores the arguments in `composite`, and passes the grad op's own."""
    if (composite := op.composite) is None:
        return None
    own = [_argument(p.declared.name, p, op) for p in (*op.parameters, *op.outputs)]
    if as_written:
        pairs = zip(composite.terms, composite.arguments, strict=True)
        own = [
            _argument(t.text, a.slot if isinstance(a, Wire) else a, op)
            for t, a in pairs
        ]
    return Call(composite.func, own, False, True, converts=_CONVERTS_TO)


def _argument(name: Text, operand: Operand, op: Op) -> Passed:
    if not isinstance(operand, Var):
        return Passed(name, operand, "attribute")
    is_output = any(operand is output for output in op.outputs)
    return Passed(name, operand, "output" if is_output else "input")


def _passed(op: Op, called: Kernel | InferMeta) -> list[Passed] | None:
    if called.terms is None:
        names = [p.declared.name for p in called.params if not isinstance(p, Literal)]
    else:
        names = [term.text for term in called.terms]
    if len(names) != len(called.params):
        return None
    names += (output.declared.name for output in op.outputs)
    operands = zip(names, (*called.params, *op.outputs), strict=True)
    return [_argument(name, operand, op) for name, operand in operands]


def closest(call: Call, overloads: Sequence[Function]) -> Fit | None:
    return closest_of_each(call, [overloads])[0]


def closest_of_each(
    call: Call, by_backend: Iterable[Sequence[Function]]
) -> list[Fit | None]:
    """The call must fit a definition and also a prototype. Each is the worse fit."""
    misfits_of = cache(partial(_misfits, call))  # most have the same parameters
    worse = []
    for overloads in by_backend:
        prototypes = [function for function in overloads if not function.has_body]
        groups = prototypes, [function for function in overloads if function.has_body]
        fits = [_best(group, prototypes, misfits_of) for group in groups if group]
        worse.append(max(fits, key=_badness, default=None))
    return worse


def _badness(fit: Fit | None) -> float:
    """A function that could not be compared is worse than one that fits."""
    return len(fit.misfits) if fit else 0.5


def _best(
    overloads: Sequence[Function],
    prototypes: Sequence[Function],
    misfits_of: Callable[[Sequence[Parameter]], list[Misfit] | None],
) -> Fit | None:
    """None if no overload fits and one of them could not be read."""
    # Only the prototype shows the default arguments.
    with_defaults = {
        len(f.parameters): f.parameters for f in prototypes if "=" in f.listed
    }
    tried = []
    for function in overloads:
        parameters = function.parameters
        if function.has_body and (like := with_defaults.get(len(parameters))):
            pairs = zip(parameters, like, strict=True)
            parameters = (*(p._replace(has_default=q.has_default) for p, q in pairs),)
        if (misfits := misfits_of(parameters)) is not None:
            tried.append(Fit(function, misfits))
    best = min(tried, key=lambda fit: len(fit.misfits), default=None)
    return None if best and best.misfits and len(tried) < len(overloads) else best


def _misfits(call: Call, parameters: Sequence[Parameter]) -> list[Misfit] | None:
    """None if an unknown type prevents the comparison."""
    if unknown := [p for p in parameters if p.role == "unknown"]:
        if not all(p.name for p in unknown):  # a macro may expand to several
            return None
        if _is_miscounted(call, call.arguments, parameters):
            return [_miscount(call, "parameter", call.arguments, parameters)]
        pairs = zip(call.arguments, parameters, strict=False)
        known = [(a, p) for a, p in pairs if p.role != "unknown"]
        if any(argument.role != parameter.role for argument, parameter in known):
            return None
        return [*filter(None, (_unlike(call, *pair) for pair in known))] or None
    found = []
    for role, passed, taken in _by_role(call, parameters):
        if _is_miscounted(call, passed, taken):
            is_mild = call.is_one_of_several and role == "attribute"
            is_mild &= len(passed) > len(taken)
            misfit = _miscount(call, role, passed, taken)
            found.append(misfit._replace(is_harmless=is_mild))
            continue
        for pair in zip(passed, taken, strict=False):
            if unlike := _unlike(call, *pair) or _uncompilable(call, *pair):
                found.append(unlike)
    return found or [*_misplaced(call, parameters)]


def swaps(call: Call, function: Function) -> Iterator[Misfit]:
    """Arguments that fit, but whose names show that they are swapped."""
    if copies_meta(function.name):  # its `x` and `y` are any op's tensors
        return
    for role, passed, taken in _by_role(call, function.parameters):
        ours = [_comparable(argument.name) for argument in passed]
        theirs = [_comparable(parameter.name) for parameter in taken]
        if (
            ours != theirs
            and len({*ours}) == len(ours)
            and (moved := _moved(ours, theirs))
        ):
            place, other = moved
            name = passed[place].name
            clause = (
                f"has `{taken[place].name}` as {role} {place + 1}, where the entry has"
                f" `{name}`, which is its {role} {other + 1}"
            )
            yield Misfit(name, clause)


def _moved(ours: Sequence[str], theirs: Sequence[str]) -> tuple[int, int] | None:
    """The first argument that is out of place, and the place of its parameter."""
    pairs = [*enumerate(zip(ours, theirs, strict=False))]
    for place, (our, their) in pairs:
        if our != their and our in theirs and their in ours:
            return place, theirs.index(our)
    odd = [(place, pair) for place, pair in pairs if not _are_alike(*pair)]
    for (place, (our, their)), (other, (our_next, their_next)) in combinations(odd, 2):
        if _are_alike(our, their_next) and _are_alike(our_next, their):
            return place, other
    return None


def _are_alike(one: str, other: str) -> bool:
    """As `bias` and `inbias`, or `index` and `indices`."""
    return one in other or other in one or one[:3] == other[:3]


def _by_role(
    call: Call, parameters: Sequence[Parameter]
) -> Iterator[tuple[str, list[Passed], list[Parameter]]]:
    for role in ROLES:
        passed = [argument for argument in call.arguments if argument.role == role]
        yield role, passed, [p for p in parameters if p.role == role]


def _is_miscounted(
    call: Call, passed: Sequence[Passed], taken: Sequence[Parameter]
) -> bool:
    """A kernel is called through a pointer, so its default arguments do not apply."""
    is_short = len(passed) < sum(call.is_kernel or not p.has_default for p in taken)
    return is_short or (len(passed) > len(taken) and not call.may_leave_some)


def _miscount(
    call: Call, role: str, passed: Sequence[Passed], taken: Sequence[Parameter]
) -> Misfit:
    """It names the extra or missing arguments, if the names show which they are."""
    clause = f"has {count(len(taken), role)}, but the entry gives {len(passed)}"
    ours = {_comparable(argument.name): argument.name for argument in passed}
    theirs = {_comparable(parameter.name): parameter.name for parameter in taken}
    surplus = [name for key, name in ours.items() if key not in theirs]
    lacking = [name for key, name in theirs.items() if key not in ours]
    if len(surplus) == len(passed) - len(taken):
        return Misfit(surplus[0], f"{clause}: it has no `{'`, `'.join(surplus)}`")
    if len(lacking) == len(taken) - len(passed):
        return Misfit(call.func, f"{clause}: it also has `{'`, `'.join(lacking)}`")
    given, names = ", ".join(ours.values()), ", ".join(p.name or p.text for p in taken)
    return Misfit(call.func, f"{clause}: it has ({names}), and the entry ({given})")


def _misplaced(call: Call, parameters: Sequence[Parameter]) -> Iterator[Misfit]:
    pairs = zip(call.arguments, parameters, strict=False)
    for argument, parameter in pairs if call.is_direct else ():
        if argument.role != parameter.role and not parameter.has_default:
            clause = f"takes `{parameter.text}` in the place of `{argument.name}`"
            yield Misfit(argument.name, clause)
            return


def _uncompilable(call: Call, argument: Passed, parameter: Parameter) -> Misfit | None:
    if not (call.is_kernel and parameter.required_type):
        return None
    clause = (
        f"takes `{parameter.text}`, but a registered kernel compiles only with"
        f" `{parameter.required_type}`"
    )
    return Misfit(argument.name, clause)


def _unlike(call: Call, argument: Passed, parameter: Parameter) -> Misfit | None:
    def misfit(is_what: str, at: Text = argument.name, mild: bool = False) -> Misfit:
        verb = "writes" if argument.role == "output" else "takes"
        clause = f"{verb} `{parameter.text}`, but `{argument.name}` is {is_what}"
        return Misfit(at, clause, mild)

    operand, kind = argument.operand, argument.kind
    if isinstance(operand, Literal) or operand.declared.is_guess:
        return None
    if isinstance(operand, Attr):
        fits = parameter.element + "[]" * parameter.is_list in _reaches(call, operand)
        return None if fits else misfit(f"`{operand.declared.type}`")
    if parameter.element == "other":  # such as an array, which the YAML cannot say
        return None
    if operand.duplicable != parameter.is_list:
        return misfit("a list" if operand.duplicable else "not a list")
    if kind and parameter.element not in ("any", kind):
        return misfit(f"`{kind}`", kind)
    # An absent MetaTensor is an empty one, and an executor's absent list an empty list.
    needs_optional = call.is_kernel and (call.is_direct or not parameter.is_list)
    if argument.role == "input" and needs_optional:
        if operand.dispensable and not parameter.is_optional:
            return misfit("optional")
        if parameter.is_optional and not operand.dispensable:
            # An executor can pass a required tensor as an optional one.
            return misfit("not optional", mild=not call.is_direct)
    return None


def _reaches(call: Call, attr: Attr) -> tuple[str, ...]:
    type = attr.declared.type
    name = "Scalar" if type.kind == "SCALAR" else type.name
    if not call.is_direct:
        stored = attr.element + "[]" * attr.is_list
        return (name, stored, *_STORED_AS.get(name, ()))
    return (name, *call.converts.get(name, ())) if call.converts else (name,)


@lru_cache(maxsize=4096)
def _comparable(name: str) -> str:
    """`dx`, `d_x` and `grad_x` are all `x_grad`."""
    name = re.sub(r"^(?:d_|grad_|d(?=[xy]$|out$))(.+)", r"\1_grad", name.lower())
    return name.replace("_", "")
