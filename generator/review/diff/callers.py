"""What a change means to the Python code that calls an op's function."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from generator.lowerings.python_signature import Parameter, signature_of
from generator.model.ops import Op, Var
from generator.model.types import Type
from generator.review.rules import Eager

from .change import Difference
from .defaults import default_change
from .pairing import Arguments

# A type accepts every Python value that a type of the same or a lower rank accepts.
_RANKS = {"bool": 0, "int": 1, "int64_t": 2, "float": 3, "double": 3}


def caller_differences(old: Op, new: Op) -> Iterator[Difference]:
    before, after, arguments = signature_of(old), signature_of(new), Arguments(old, new)
    olds, news = ({p.of: p for p in side.parameters} for side in (before, after))
    kept = {news[now]: olds[was] for was, now in arguments.parameters if was and now}
    for was, now in arguments.parameters:
        if was and now:
            yield from _kept(olds[was], news[now], arguments)
        elif was:
            message = f"`{was.declared}` is removed"
            yield arguments.difference(was, "name", Eager.REMOVED, message)
        elif now:
            later = after.parameters[after.parameters.index(news[now]) :]
            yield _added(news[now], [p for p in later if p in kept], arguments)
    old_order = sorted(kept, key=lambda p: before.parameters.index(kept[p]))
    yield from _order(old_order, [p for p in after.parameters if p in kept])
    yield from _results(before.results, after.results, new, arguments)


def _need(parameter: Parameter) -> str:
    return "required" if parameter.is_required else "optional"


def _added(
    new: Parameter, shifted: Sequence[Parameter], arguments: Arguments
) -> Difference:
    rule = Eager.REQUIRED_ADDED if new.is_required else Eager.ADDED
    message = f"new {_need(new)} argument `{new.of.declared}`"
    if shifted and not new.is_required:
        rule = Eager.REORDERED
        message += f", which takes the place of `{shifted[0].name}` in a call"
    return arguments.difference(new.of, "name", rule, message)


def _kept(old: Parameter, new: Parameter, arguments: Arguments) -> Iterator[Difference]:
    if old.name != new.name:
        message = f"`{old.name}` is renamed to `{new.name}`"
        yield arguments.difference(new.of, "name", Eager.RENAMED, message)
    was, now = old.of.declared.type, new.of.declared.type
    if was != now:
        rule = Eager.TYPE_WIDENED if _accepts_all(now, was) else Eager.TYPE_CHANGED
        message = f"`{new.name}` was `{was}`, and is `{now}`"
        yield arguments.difference(new.of, "type", rule, message)
    if old.is_required != new.is_required:
        rule = Eager.BECAME_REQUIRED if new.is_required else Eager.BECAME_OPTIONAL
        message = f"`{new.name}` was {_need(old)}, and is {_need(new)}"
        yield arguments.difference(new.of, "default", rule, message)
    elif message := default_change(old.of, new.of):
        yield arguments.difference(new.of, "default", Eager.DEFAULT_CHANGED, message)


def _accepts_all(new: Type, old: Type) -> bool:
    if new.is_list != old.is_list:
        return False
    if new.kind == "INT_ARRAY":
        return old.element in ("int", "int64_t")
    if new.form == "scalar":
        return old.form == "scalar" or (old.kind == "PLAIN" and old.element in _RANKS)
    # A Scalar or an IntArray may be given as a tensor, and a plain number may not.
    are_numbers = all(t.kind == "PLAIN" and t.element in _RANKS for t in (old, new))
    return are_numbers and _RANKS[new.element] >= _RANKS[old.element]


def _order(old: list[Parameter], new: list[Parameter]) -> Iterator[Difference]:
    if moved := [(was, now) for was, now in zip(old, new, strict=True) if was != now]:
        was, now = (", ".join(pair[side].name for pair in moved) for side in (0, 1))
        message = f"the arguments `{was}` are reordered to `{now}`"
        at = moved[0][1].of.declared.name.location
        yield Difference(Eager.REORDERED, message, at, ("order", "input"))


def _results(
    old: Sequence[Var], new: Sequence[Var], op: Op, arguments: Arguments
) -> Iterator[Difference]:
    were, are = (
        [(arguments.key(var), var.duplicable) for var in side] for side in (old, new)
    )
    if were != are:
        message = f"the results were {_as_returned(old)}, and are {_as_returned(new)}"
        at = (op.outputs[0].declared.name if op.outputs else op.declared_name).location
        yield Difference(Eager.RESULTS, message, at, _results_cause(arguments))
        return
    for was, var in zip(old, new, strict=True):
        if var.dispensable and not was.dispensable:
            message = f"the result `{var.declared.name}` may now be `None`"
            yield arguments.difference(var, "default", Eager.OPTIONAL_RESULT, message)


def _results_cause(arguments: Arguments) -> tuple[str, ...]:
    """That of the first output that changed."""
    for old, new in arguments.outputs:
        if old and new:
            if old.duplicable != new.duplicable:
                return "type", *arguments.key(new)
            if old.intermediate != new.intermediate:
                return "intermediate", *arguments.key(new)
        elif (only := old or new) and not only.intermediate:
            return "name", *arguments.key(only)
    return "order", "output"


def _as_returned(results: Sequence[Var]) -> str:
    listed = ", ".join(var.declared.name + "[]" * var.duplicable for var in results)
    return f"the tuple `({listed})`" if results[1:] else f"`{listed or None}`"
