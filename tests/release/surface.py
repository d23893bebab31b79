"""The public Python API, as data.

surface-0.1.0.json is what this file prints in a checkout of that release.
"""

import dataclasses
import importlib
import inspect
import json

MODULES = ["phi_sim", "generated"] + [
    f"phi_sim.{name}" for name in ("core", "framework", "eager", "static", "testing")
]
_MACHINERY = {"__init_subclass__", "__class_getitem__", "__post_init__", "__new__"}


def parameters(function):
    """Each as `name`, `name=default`, `*name` or `**name`; `*` begins keyword-only."""
    found = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and "*" not in found:
            found.append("*")
        found.append(str(each.replace(annotation=each.empty)))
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
    return getattr(value, "__module__", "").startswith(("phi_sim", "generated"))


def describe(value, *, is_method=False):
    is_function = inspect.isfunction(value) and is_ours(value)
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
                    f"{path}.{n}": describe(m, is_method=True)
                    for n, m in members(value)
                }
    return found


if __name__ == "__main__":
    print(json.dumps(surface(), indent=0, sort_keys=True))
