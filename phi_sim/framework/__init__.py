"""What generated code builds on, and the one way to run an op."""

from phi_sim.core.tensor import Tensor

from .aliases import (
    DTypeLike,
    IntArrayLike,
    LayoutLike,
    PlaceLike,
    ScalarLike,
    TensorLike,
    TensorListLike,
)
from .binding import dtype_of
from .desc import GradOpMaker, OpDesc
from .info import InferMeta, KernelChoice, OpInfo
from .modules import load_ops
from .proto import REQUIRED, AttrKind, AttrType, Constant, OpMaker
from .registry import OpRegistry
from .signature import (
    ArgumentContext,
    KernelSignature,
    get_signature,
    register_signature,
)

__all__ = [
    "REQUIRED",
    "ArgumentContext",
    "AttrKind",
    "AttrType",
    "Constant",
    "DTypeLike",
    "GradOpMaker",
    "InferMeta",
    "IntArrayLike",
    "KernelChoice",
    "KernelSignature",
    "LayoutLike",
    "OpDesc",
    "OpInfo",
    "OpMaker",
    "OpRegistry",
    "PlaceLike",
    "ScalarLike",
    "Tensor",
    "TensorLike",
    "TensorListLike",
    "dtype_of",
    "get_signature",
    "load_ops",
    "register_signature",
]
