"""Changes to the public names and keyword aliases in python_api_info.yaml."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from generator.lowerings.eager import EagerFunction
from generator.model.names import EAGER, base_name
from generator.model.ops import Model
from generator.model.python_api import PythonApi
from generator.review.rules import Common, Eager, Rule
from generator.source import Text

from .change import Change, Difference

_Functions = Mapping[str, EagerFunction]
_Row = tuple[Rule, str, Text]  # with its message and its place


def public_changes(
    old: Model, new: Model, olds: _Functions, news: _Functions
) -> Iterator[Change]:
    """An entry is compared with each new entry that has one of its public names."""
    before, after = ({n: a for a in m.python_api for n in a.names} for m in (old, new))
    rows: list[tuple[PythonApi, _Row]] = []
    for name, api in after.items():
        if name not in before:
            rows.append((api, (Eager.NAME_ADDED, f"`{name}` is added", name)))
    for name, api in before.items():
        if name not in after:
            rows.append((api, (Eager.NAME_REMOVED, f"`{name}` is removed", name)))
        elif (now := after[name]).function != api.function:
            message = f"`{name}` now calls `{now.function}`"
            rows.append((api, (Common.OTHER_KEY, message, now.function)))
    for api in old.python_api:
        for now in {
            after[n].function: after[n] for n in api.names if n in after
        }.values():
            if api.function in olds and now.function in news:
                kept = _kept(api, now, olds[api.function], news[now.function])
                rows += ((api, row) for row in kept)
    for api, (rule, message, at) in rows:
        found = Difference(rule, message, at.location)
        yield Change(api.function, EAGER, base_name(api.function), found)


def _kept(
    old: PythonApi, new: PythonApi, was: EagerFunction, now: EagerFunction
) -> Iterator[_Row]:
    for key in sorted({*old.hooks, *new.hooks}):
        before, after = old.hooks.get(key), new.hooks.get(key)
        if before != after:
            message = f"`{key}`: {before or 'none'} -> {after or 'none'}"
            yield Common.OTHER_KEY, message, after or new.function
    olds, news = _keywords(old, was), _keywords(new, now)
    parameters = {parameter.declared.name for parameter in now.op.parameters}
    for alias, name in olds.items():
        # A parameter that is renamed is reported by itself, and may keep its aliases.
        meaning = alias if alias in parameters else news.get(alias)
        if meaning is None or (meaning != name and name in parameters):
            effect = f"now means `{meaning}`" if meaning else "is removed"
            message = f"the keyword `{alias}` for `{name}` {effect}"
            yield Eager.ALIAS_REMOVED, message, new.function
    for alias, name in news.items():
        if alias not in olds:
            yield Eager.ALIAS_ADDED, f"the keyword `{alias}` for `{name}` is added", alias


def _keywords(api: PythonApi, function: EagerFunction) -> dict[Text, Text]:
    """Each alias, with its parameter."""
    names = (parameter.declared.name for parameter in function.op.parameters)
    return {alias: name for name in names for alias in api.keywords(name)}
