"""Whether the call that an entry describes fits a C++ declaration."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from generator.evidence.cpp import Function, Parameter
from generator.findings.formats import count
from generator.model.ops import Attr, InferMeta, Kernel, Literal, Op, Operand, Var
from generator.reading.entries import InferMetaKeys, KernelKeys
from generator.reading.grammars import KernelFunc
from generator.reading.source import Text

from .same_meta import copies_meta

_ROLES = ("input", "attribute", "output")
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
    # Eager code calls the function itself. The executors hand over each role's
    # arguments apart, and convert the attributes.
    is_direct: bool
    may_leave_some: bool = False  # the function need not take the last arguments
    # The entry's kernels share one `param`, so it cannot spare one an attribute.
    is_one_of_several: bool = False
    # C++ converts the attributes of an infer-meta function that no program calls.
    converts: bool = False


class Misfit(NamedTuple):
    at: Text
    clause: str  # whose subject is the function
    is_harmless: bool = False


def kernel_call(op: Op, func: KernelFunc, *, is_direct: bool) -> Call | None:
    """None if `param` has a name that is unknown, which another rule reports."""
    passed = _passed(op, op.kernel, op.entry.kernel)
    if passed is None:
        return None
    kinds = {"input": iter(func.input_kinds or ()), "output": iter(func.output_kinds)}

    def kind_of(each: Passed) -> Text | None:
        if each.role not in kinds:
            return None
        if func.input_kinds is None:  # an executor hands over whatever it is given
            return each.name.piece("dense") if is_direct else None
        return next(kinds[each.role], None)

    arguments = [each._replace(kind=kind_of(each)) for each in passed]
    is_one_of_several = len(op.entry.kernel.func) > 1
    return Call(
        func.name, arguments, True, is_direct, is_one_of_several=is_one_of_several
    )


def infer_meta_call(op: Op, *, is_direct: bool, in_programs: bool) -> Call | None:
    """With no `param`, a static graph offers it the kernel's arguments."""
    is_offered = not (is_direct or op.entry.infer_meta.has("param"))
    if is_offered and op.kernel:
        passed = _passed(op, op.kernel, op.entry.kernel)
    else:
        passed = _passed(op, op.infer_meta, op.entry.infer_meta)
    if passed is None or op.infer_meta is None:
        return None
    func = op.infer_meta.func
    return Call(func, passed, False, is_direct, is_offered, converts=not in_programs)


def _passed(
    op: Op, called: Kernel | InferMeta | None, keys: KernelKeys | InferMetaKeys
) -> list[Passed] | None:
    if called is None:
        return None
    names = [term.text for term in keys.param]
    if "param" not in keys.keys_at:
        names = [p.declared.name for p in called.params if not isinstance(p, Literal)]
    if len(names) != len(called.params):
        return None
    return [
        *(
            Passed(name, each, "input" if isinstance(each, Var) else "attribute")
            for name, each in zip(names, called.params, strict=True)
        ),
        *(Passed(each.declared.name, each, "output") for each in op.outputs),
    ]


def closest(
    call: Call, overloads: Sequence[Function]
) -> tuple[Function, list[Misfit]] | None:
    """The call must fit a definition, and also a prototype: this is the worse of them."""
    groups = (
        [each for each in overloads if each.has_body == has_body]
        for has_body in (False, True)
    )
    fits = filter(None, (_best(call, group) for group in groups))
    return max(fits, key=lambda each: len(each[1]), default=None)


def _best(
    call: Call, overloads: Sequence[Function]
) -> tuple[Function, list[Misfit]] | None:
    """None if none fits, and one could not be read."""
    tried = [
        (f, misfits) for f in overloads if (misfits := _misfits(call, f)) is not None
    ]
    best = min(tried, key=lambda each: len(each[1]), default=None)
    return None if best and best[1] and len(tried) < len(overloads) else best


def _misfits(call: Call, function: Function) -> list[Misfit] | None:
    """None if a type that is unknown leaves it open."""
    unknown = [each for each in function.parameters if each.role == "unknown"]
    if unknown:
        # One without a name may be a macro, which stands for any number.
        is_countable = all(each.name for each in unknown)
        if is_countable and _is_miscounted(call, call.arguments, function.parameters):
            return [_miscount(call, "parameter", call.arguments, function.parameters)]
        return None
    found = []
    for role, passed, taken in _by_role(call, function):
        if _is_miscounted(call, passed, taken):
            is_mild = call.is_one_of_several and role == "attribute"
            is_mild &= len(passed) > len(taken)
            misfit = _miscount(call, role, passed, taken)
            found.append(misfit._replace(is_harmless=is_mild))
            continue
        pairs = zip(passed, taken, strict=False)
        found += filter(None, (_unlike(call, *pair) for pair in pairs))
    return found or [*_misplaced(call, function)]


def swaps(call: Call, function: Function) -> Iterator[Misfit]:
    """Arguments that fit, but whose names show that they have each other's place."""
    if copies_meta(function.name):  # its `x` and `y` are any op's tensors
        return
    for role, passed, taken in _by_role(call, function):
        ours = [_comparable(each.name) for each in passed]
        theirs = [_comparable(each.name) for each in taken]
        moved = [
            place
            for place, (our, their) in enumerate(zip(ours, theirs, strict=False))
            if our != their and our in theirs and their in ours
        ]
        if moved and len({*ours}) == len(ours):
            place = moved[0]
            name = passed[place].name
            clause = (
                f"has `{taken[place].name}` as {role} {place + 1}, where the entry has"
                f" `{name}`, which is its {role} {theirs.index(ours[place]) + 1}"
            )
            yield Misfit(name, clause)


def _by_role(
    call: Call, function: Function
) -> Iterator[tuple[str, list[Passed], list[Parameter]]]:
    for role in _ROLES:
        passed = [each for each in call.arguments if each.role == role]
        yield role, passed, [each for each in function.parameters if each.role == role]


def _is_miscounted(
    call: Call, passed: Sequence[Passed], taken: Sequence[Parameter]
) -> bool:
    is_short = len(passed) < sum(not each.has_default for each in taken)
    return is_short or (len(passed) > len(taken) and not call.may_leave_some)


def _miscount(
    call: Call, role: str, passed: Sequence[Passed], taken: Sequence[Parameter]
) -> Misfit:
    """Where the names show which are too many or too few, it says so."""
    clause = f"has {count(len(taken), role)}, but the entry gives {len(passed)}"
    ours = {_comparable(each.name): each.name for each in passed}
    theirs = {_comparable(each.name): each.name for each in taken}
    surplus = [name for key, name in ours.items() if key not in theirs]
    lacking = [name for key, name in theirs.items() if key not in ours]
    if len(surplus) == len(passed) - len(taken):
        return Misfit(surplus[0], f"{clause}: it has no `{'`, `'.join(surplus)}`")
    if len(lacking) == len(taken) - len(passed):
        return Misfit(call.func, f"{clause}: it also has `{'`, `'.join(lacking)}`")
    return Misfit(call.func, f"{clause}: ({', '.join(each.name for each in passed)})")


def _misplaced(call: Call, function: Function) -> Iterator[Misfit]:
    pairs = zip(call.arguments, function.parameters, strict=False)
    for argument, parameter in pairs if call.is_direct else ():
        if argument.role != parameter.role and not parameter.has_default:
            clause = f"takes `{parameter.text}` in the place of `{argument.name}`"
            yield Misfit(argument.name, clause)
            return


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
        return misfit("a list" if operand.duplicable else "no list")
    if kind and parameter.element not in ("any", kind):
        return misfit(f"`{kind}`", kind)
    # An absent MetaTensor is an empty one, and an executor's absent list an empty list.
    needs_optional = call.is_kernel and (call.is_direct or not parameter.is_list)
    if argument.role == "input" and needs_optional:
        if operand.dispensable and not parameter.is_optional:
            return misfit("optional")
        if parameter.is_optional and not operand.dispensable:
            # An executor can hand over a tensor that is always there.
            return misfit("not optional", mild=not call.is_direct)
    return None


def _reaches(call: Call, attr: Attr) -> tuple[str, ...]:
    type = attr.declared.type
    name = "Scalar" if type.kind == "SCALAR" else type.name
    if not call.is_direct:
        stored = attr.element + "[]" * attr.is_list
        return (name, stored, *_STORED_AS.get(name, ()))
    return (name, *_CONVERTS_TO.get(name, ())) if call.converts else (name,)


def _comparable(name: str) -> str:
    """`dx`, `d_x` and `grad_x` are all `x_grad`."""
    name = re.sub(r"^(?:d_|grad_|d(?=[xy]$|out$))(.+)", r"\1_grad", name.lower())
    return name.replace("_", "")
