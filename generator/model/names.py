"""The names of views, and how the names of ops are compared."""

# One folder of YAML defines three sets of ops: docs/dialect.md describes them.
PROGRAM, EAGER, PIR = VIEWS = ("program", "eager", "pir")


def base_name(name: str) -> str:
    """An op's name without the trailing `_` that marks in-place use."""
    return name.rstrip("_") or name


def prefix_of(set_name: str) -> str:
    """What distinguishes the ops of this set from dense ops of the same names."""
    return "sparse_" if set_name == "sparse" else ""
