"""Type checkers know the tensor's methods, and no others."""

import ast
from pathlib import Path

import phi_sim
from phi_sim.values.operand import Operand


def declared_methods():
    tree = ast.parse(Path(phi_sim.methods.__file__).read_text(encoding="utf-8"))
    (methods,) = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    for node in methods.body:
        if isinstance(node, ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.Assign):
            yield from (target.id for target in node.targets)


def test_each_declared_method_exists():
    declared = set(declared_methods())
    assert {"tile", "reshape", "__add__"} <= declared
    assert {name for name in declared if not hasattr(Operand, name)} == set()


def test_no_declaration_accepts_every_name():
    assert "__getattr__" not in declared_methods()
    for file in Path(phi_sim.__file__).parent.glob("*/*.py"):
        if file.stem in ("operand", "tensor", "variable"):
            assert "__getattr__" not in file.read_text(encoding="utf-8")
