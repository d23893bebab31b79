"""The errors that a caller may want to catch."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class MissingImplementationError(NotImplementedError):
    """An op lacks a kernel, an infer-meta function or a hand-written signature."""


class UnsupportedDTypeError(MissingImplementationError, TypeError):
    """An op has kernels, but none for this dtype."""


class OutputTooLargeError(ValueError, MemoryError):
    """An op's output would not fit in this machine's memory."""


class GradientError(RuntimeError):
    """A gradient cannot be computed, or would be wrong."""


class ImplementationError(RuntimeError):
    """A kernel, an infer-meta function or a signature disagrees with its op."""


OP_ERRORS = (
    TypeError,
    ValueError,
    OverflowError,
    ImplementationError,
    MissingImplementationError,
)


def name_the_op(op: str, error: Exception) -> None:
    """Begin the error's message with the name of the op."""
    message = error.args[0] if len(error.args) == 1 else None
    if isinstance(message, str) and not message.startswith(f"{op}:"):
        error.args = (f"{op}: {message}",)


@contextmanager
def naming_the_op(op: str) -> Iterator[None]:
    """`name_the_op` for errors inside. It is too slow to use on every call."""
    try:
        yield
    except OP_ERRORS as error:
        name_the_op(op, error)
        raise


def nearest(given: object, known: Iterable[str]) -> str | None:
    """The known name that is spelled most like `given`, if any is near."""
    import difflib  # only errors need it

    return next(iter(difflib.get_close_matches(str(given), list(known), n=1)), None)


def hint(given: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, if any."""
    near = nearest(given, known)
    return f"; did you mean {near!r}?" if near else ""
