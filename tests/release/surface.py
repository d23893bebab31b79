"""The public Python API and the commands' arguments, as data.

surface-COMMIT.json is what this file prints in a checkout of that release.
"""

import argparse
import contextlib
import dataclasses
import importlib
import inspect
import json
from unittest import mock

MODULES = ["phi_sim", "generated", "generator.api"] + [
    f"phi_sim.{name}" for name in ("core", "framework", "eager", "static", "testing")
]
PACKAGES = ("phi_sim", "generated", "generator")
# Of these classes, docs/api.md promises only the members that are listed here.
PROMISED = {
    "generator.api.Change": "op view verdict code message location allowed",
    "generator.api.Comparison": "changes is_breaking compared notes",
    "generator.api.Finding": "code severity message location op",
    "generator.api.Generated": "files folder warnings changes write",
    "generator.api.Location": "path line column",
    "generator.api.Model": "ops",
    "generator.api.Op": "name type inputs attrs outputs",
    "generator.api.OpgenError": "",
    "generator.api.Project": "findings check model generate",
    "generator.api.Report": "findings summary",
    "generator.api.SpecError": "",
    "generator.api.UsageError": "",
}
_MACHINERY = {"__init_subclass__", "__class_getitem__", "__post_init__", "__new__"}


def parameters(function):
    """Each as `name`, `name=default`, `*name` or `**name`; `*` begins keyword-only."""
    found = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in found:
            found.append("*")
        found.append(str(parameter.replace(annotation=parameter.empty)))
    return found


def members(cls):
    names = {name for base in cls.__mro__[:-1] if is_ours(base) for name in vars(base)}
    if dataclasses.is_dataclass(cls):
        names |= {field.name for field in dataclasses.fields(cls)}
    for name in names - _MACHINERY:
        member = getattr(cls, name, None)
        is_operator = name.endswith("__") and inspect.isfunction(member)
        if is_operator or not name.startswith("_"):
            yield name, member


def is_ours(value):
    return getattr(value, "__module__", "").startswith(PACKAGES)


def describe(value, *, is_method=False):
    is_function = (inspect.isfunction(value) or inspect.ismethod(value)) and is_ours(
        value
    )
    return ", ".join(parameters(value)[is_method:]) if is_function else None


def surface():
    """Each public name, with its parameters if it is a function."""
    found, classes = {}, set()
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            found[path] = describe(value)
            if inspect.isclass(value) and is_ours(value) and value not in classes:
                classes.add(value)
                found |= {
                    f"{path}.{key}": describe(member, is_method=True)
                    for key, member in members(value)
                    if path not in PROMISED or key in PROMISED[path].split()
                }
    return found | dict.fromkeys(command_lines())


def command_lines():
    """Each command, each of its flags and positions, and each value of a choice."""
    for command in subcommands(parser_for([])):
        yield f"opgen {command}"
        actions = subcommands(parser_for([command]))[command]._actions
        positions = [action for action in actions if not action.option_strings]
        for action in actions:
            for name in action.option_strings or [f"#{positions.index(action) + 1}"]:
                yield f"opgen {command} {name}"
                yield from (f"opgen {command} {name} {c}" for c in action.choices or ())


def parser_for(words):
    """The parser that `opgen` builds for these words, which has only their flags."""
    main = importlib.import_module("generator.commands").main
    parser = argparse.ArgumentParser
    stop = mock.patch.object(parser, "parse_args", autospec=True, side_effect=EOFError)
    with stop as parse_args, contextlib.suppress(EOFError):
        main(words)
    return parse_args.call_args.args[0]


def subcommands(parser):
    return parser._subparsers._group_actions[0].choices


if __name__ == "__main__":
    print(json.dumps(surface(), indent=0, sort_keys=True))
