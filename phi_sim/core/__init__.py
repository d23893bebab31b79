"""What hand-written kernels and infer-meta functions import."""

from phi_sim.eager.tensor import Tensor, to_tensor
from phi_sim.registry.decorators import (
    get_infer_meta,
    get_kernel,
    register_infer_meta,
    register_kernel,
)
from phi_sim.registry.devices import device_guard, get_device, kernel_keys, set_device
from phi_sim.registry.library import Library, temporary_registrations
from phi_sim.values.dtypes import (
    ALL_DTYPES,
    COMPLEX_DTYPES,
    FLOAT_DTYPES,
    INEXACT_DTYPES,
    INTEGER_DTYPES,
    NUMBER_DTYPES,
    Array,
    DType,
    bfloat16,
    promote_types,
)
from phi_sim.values.errors import (
    GradientError,
    ImplementationError,
    MissingImplementationError,
    OutputTooLargeError,
    UnsupportedDTypeError,
)
from phi_sim.values.kernel_key import KernelKey
from phi_sim.values.meta import UNKNOWN, NestedArray, TensorMeta
from phi_sim.values.trace import trace

__all__ = [
    "ALL_DTYPES",
    "COMPLEX_DTYPES",
    "FLOAT_DTYPES",
    "INEXACT_DTYPES",
    "INTEGER_DTYPES",
    "NUMBER_DTYPES",
    "UNKNOWN",
    "Array",
    "DType",
    "GradientError",
    "ImplementationError",
    "KernelKey",
    "Library",
    "MissingImplementationError",
    "NestedArray",
    "OutputTooLargeError",
    "Tensor",
    "TensorMeta",
    "UnsupportedDTypeError",
    "bfloat16",
    "device_guard",
    "get_device",
    "get_infer_meta",
    "get_kernel",
    "kernel_keys",
    "promote_types",
    "register_infer_meta",
    "register_kernel",
    "set_device",
    "temporary_registrations",
    "to_tensor",
    "trace",
]
