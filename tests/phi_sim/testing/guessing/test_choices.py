from fnmatch import filter as matching

from generator.project import load
from phi_sim.testing.guessing.choices import _table
from tests.support.specs import SHARED, needs_shared


@needs_shared
def test_each_key_of_the_table_names_an_op_and_an_argument_of_paddles():
    arguments = {}
    for version in "2.6.2", "3.0-dev":
        for chain in load(SHARED / "paddle" / version).model("eager").chains:
            names = (parameter.declared.name for parameter in chain.head.parameters)
            arguments.setdefault(chain.head.declared_name, set()).update(names)
    unused = []
    for patterns, shared in _table()["ops"].items():
        unused += [word for word in patterns.split() if not matching(arguments, word)]
        ops = [op for word in patterns.split() for op in matching(arguments, word)]
        names = {name for op in ops for name in arguments[op]}
        for row in shared, *shared.get("forms", ()):
            words = " ".join(row.keys() - {"forms"}).split()
            unused += [(patterns, word) for word in words if not matching(names, word)]
    assert unused == []
