"""The errors that a caller may want to tell from others."""


class MissingImplementationError(NotImplementedError):
    """An op lacks a kernel, an infer-meta function or a hand-written signature."""


class UnsupportedDTypeError(MissingImplementationError, TypeError):
    """An op has kernels, but none for this dtype."""


class OutputTooLargeError(ValueError, MemoryError):
    """An op's output would not fit in this machine's memory."""


class GradientError(RuntimeError):
    """A gradient cannot be computed, or would be wrong."""
