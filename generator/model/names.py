"""The names of views, and how the names of ops are compared."""

# One folder of YAML defines three sets of ops: docs/dialect.md describes them.
PROGRAM, EAGER, PIR = VIEWS = ("program", "eager", "pir")
# `diff` and `explain` also have a view of the custom ops that an extension registers.
EXTENSION = "extension"
REVIEW_VIEWS = (*VIEWS, EXTENSION)


def model_view(view: str) -> str:
    """The view whose model holds this view's ops."""
    return PROGRAM if view == EXTENSION else view


def base_name(name: str) -> str:
    """An op's name without the trailing `_` that marks in-place use."""
    return name.rstrip("_") or name


def prefix_of(set_name: str) -> str:
    """What distinguishes the ops of this set from dense ops of the same names."""
    return "sparse_" if set_name == "sparse" else ""
