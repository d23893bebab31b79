"""What a change means to the Python code that calls an op's function."""

from __future__ import annotations

from collections.abc import Iterator

from generator.model.ops import Attr, Op, Var
from generator.model.types import Type

from .change import Difference
from .defaults import default_change
from .pairing import Arguments

# A type takes every Python value that one of no higher rank takes.
_RANKS = {"bool": 0, "int": 1, "int64_t": 2, "float": 3, "double": 3}


def caller_differences(old: Op, new: Op, arguments: Arguments) -> Iterator[Difference]:
    for before, after in arguments.parameters:
        if before and after:
            yield from _kept(before, after, arguments)
        elif before:
            message = f"`{before.declared}` is removed"
            yield _about("parameter-removed", message, before, "name", arguments)
        elif after:
            yield _added(after, new, arguments)
    yield from _order(old, new, arguments)
    yield from _results(old, new, arguments)


def _about(
    code: str, message: str, subject: Var | Attr, aspect: str, arguments: Arguments
) -> Difference:
    at = subject.declared.name.location
    return Difference(code, message, at, arguments.cause(aspect, subject))


def _need(parameter: Var | Attr) -> str:
    if isinstance(parameter, Var):
        return "optional" if parameter.dispensable else "required"
    return "optional" if parameter.default else "required"


def _added(parameter: Var | Attr, op: Op, arguments: Arguments) -> Difference:
    need = _need(parameter)
    code = "required-parameter-added" if need == "required" else "parameter-added"
    message = f"new {need} argument `{parameter.declared}`"
    shifted = [
        after.declared.name
        for before, after in arguments.parameters
        if before
        and after
        and op.parameters.index(after) > op.parameters.index(parameter)
    ]
    if shifted and need == "optional":
        code = "parameters-reordered"
        message += f", which takes the place of `{shifted[0]}` in a call"
    return _about(code, message, parameter, "name", arguments)


def _kept(
    old: Var | Attr, new: Var | Attr, arguments: Arguments
) -> Iterator[Difference]:
    was, name = old.declared.name, new.declared.name
    if was != name:
        message = f"`{was}` is renamed to `{name}`"
        yield _about("parameter-renamed", message, new, "name", arguments)
    before, after = old.declared.type, new.declared.type
    if before is not after:
        code = f"parameter-type-{'widened' if _takes_all(after, before) else 'changed'}"
        message = f"`{name}` was `{before}`, and is `{after}`"
        yield _about(code, message, new, "type", arguments)
    if _need(old) != _need(new):
        message = f"`{name}` was {_need(old)}, and is {_need(new)}"
        yield _about(f"became-{_need(new)}", message, new, "default", arguments)
    elif message := default_change(old, new):
        yield _about("default-changed", message, new, "default", arguments)


def _takes_all(new: Type, old: Type) -> bool:
    if new.is_list != old.is_list:
        return False
    if new.kind == "INT_ARRAY":
        return old.element in ("int", "int64_t")
    if new.form == "scalar":
        return old.form == "scalar" or (old.kind == "PLAIN" and old.element in _RANKS)
    # A Scalar or an IntArray may be given as a tensor, and a plain number may not.
    are_numbers = all(t.kind == "PLAIN" and t.element in _RANKS for t in (old, new))
    return are_numbers and _RANKS[new.element] >= _RANKS[old.element]


def _order(old: Op, new: Op, arguments: Arguments) -> Iterator[Difference]:
    kept = [(a, b) for a, b in arguments.parameters if a and b]
    before = sorted(kept, key=lambda pair: old.parameters.index(pair[0]))
    after = sorted(kept, key=lambda pair: new.parameters.index(pair[1]))
    moved = [(a[1], b[1]) for a, b in zip(before, after, strict=True) if a is not b]
    if moved:
        was, now = (", ".join(p[side].declared.name for p in moved) for side in (0, 1))
        message = f"the arguments `{was}` are reordered to `{now}`"
        at = moved[0][1].declared.name.location
        yield Difference("parameters-reordered", message, at, ("order",))


def _results(old: Op, new: Op, arguments: Arguments) -> Iterator[Difference]:
    """The function returns the outputs that are not intermediate; several as a tuple."""
    before, after = ([v for v in op.outputs if not v.intermediate] for op in (old, new))
    were, are = (
        [(arguments.cause("name", var), var.duplicable) for var in side]
        for side in (before, after)
    )
    if were != are:
        message = f"the results were {_spelt(before)}, and are {_spelt(after)}"
        at = (
            new.outputs[0].declared.name if new.outputs else new.declared_name
        ).location
        yield Difference("results-changed", message, at, _results_cause(arguments))
        return
    for was, var in zip(before, after, strict=True):
        if var.dispensable and not was.dispensable:
            message = f"the result `{var.declared.name}` may now be `None`"
            yield _about("result-became-optional", message, var, "default", arguments)


def _results_cause(arguments: Arguments) -> tuple[str, ...]:
    """That of the first output to have changed."""
    for old, new in arguments.outputs:
        if old and new:
            if old.duplicable != new.duplicable:
                return arguments.cause("type", new)
            if old.intermediate != new.intermediate:
                return arguments.cause("intermediate", new)
        elif (only := old or new) and not only.intermediate:
            return arguments.cause("name", only)
    return ("order of outputs",)


def _spelt(results: list[Var]) -> str:
    listed = ", ".join(var.declared.name + "[]" * var.duplicable for var in results)
    return f"the tuple `({listed})`" if results[1:] else f"`{listed or None}`"
