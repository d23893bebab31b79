"""All that is registered for one op."""

from __future__ import annotations

import builtins
from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .desc import GradOpMaker, OpDesc
from .proto import OpMaker, OpProto
from .signature import (
    ArgumentContext,
    KernelSignature,
    SignatureFunction,
    get_signature,
)

if TYPE_CHECKING:
    from .registry import OpRegistry


@dataclass(frozen=True, slots=True)
class Constant:
    """A literal among the names of an op's arguments."""

    value: Any


@dataclass(frozen=True, slots=True)
class InferMeta:
    """The name of an infer-meta function, and its parameters."""

    func: str
    params: Sequence[str | Constant]


@dataclass(frozen=True, slots=True)
class KernelChoice:
    """An op's kernels, their parameters, and the arguments that give the kernel key."""

    funcs: Sequence[str]
    params: Sequence[str | Constant]
    _: KW_ONLY
    data_type: Sequence[str | Constant] = ()
    to_complex: bool = False
    promote: Sequence[str] = ()
    backend: Sequence[str | Constant] = ()
    layout: Sequence[str | Constant] = ()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OpInfo:
    """`type` is the registered name, and `name` the one in the YAML."""

    registry: OpRegistry
    type: str
    name: str
    maker: builtins.type[OpMaker]
    grad_maker: builtins.type[GradOpMaker] | None = None
    infer_meta: InferMeta | None = None
    kernel: KernelChoice | None = None
    signature: SignatureFunction | None = None
    no_need_buffer: Sequence[str] = ()
    inplace: Mapping[str, str] = field(default_factory=dict)
    view: Mapping[str, str] = field(default_factory=dict)
    extra_attrs: Mapping[str, Any] = field(default_factory=dict)
    version: int = 0

    def __repr__(self) -> str:
        return f"<OpInfo {self.type}>"

    @cached_property
    def proto(self) -> OpProto:
        return self.maker().proto

    def kernel_signature(
        self,
        op: OpDesc,
        kinds: Mapping[str, str] | None = None,
        *,
        is_runtime: bool = True,
    ) -> KernelSignature:
        """The signature for `op`. An input that `kinds` leaves out is dense."""
        kinds = kinds or {}
        given = {s: kinds.get(s, "dense") for s, names in op.inputs.items() if names}
        if self.signature is None:
            self.registry.import_modules()
        choose = self.signature or get_signature(self.type)
        return choose(ArgumentContext(given, is_runtime=is_runtime))

    def grad_ops(self, op: OpDesc, no_grad: Collection[str] = ()) -> list[OpDesc]:
        """The ops that give the gradients of `op`'s inputs, less those in `no_grad`."""
        if self.grad_maker is None:
            return []
        grad_op = OpDesc()
        self.grad_maker(op, self.proto, no_grad).apply(grad_op)
        return [grad_op]
