"""Everything that generated code declares about one op."""

from __future__ import annotations

import builtins
from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any

from .attributes import Check, check_of, from_stored, is_inexact, type_of
from .desc import GRAD, GradOpMaker, OpDesc
from .proto import REQUIRED, AttrProto, Constant, OpMaker, OpProto
from .signature import SignatureFunction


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
    # The inputs that are not dense; None where the signature chooses by kind.
    kinds: Mapping[str, str] | None = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OpSchema:
    """`type` is the registered name, and `name` the one in the YAML."""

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

    def grad_ops(self, op: OpDesc, no_grad: Collection[str] = ()) -> list[OpDesc]:
        """The ops that give the gradients of `op`'s inputs, except those in `no_grad`."""
        if self.grad_maker is None:
            return []
        grad_op = OpDesc()
        self.grad_maker(op, self.proto, no_grad).apply(grad_op)
        return [grad_op]

    # What every call needs of the proto, computed once.

    @cached_property
    def attrs(self) -> dict[str, AttrProto]:
        """The proto's attributes, and those of `extra_attrs` that a function takes."""
        users = [user for user in (self.infer_meta, self.kernel) if user]
        taken = [param for user in users for param in user.params]
        return self.proto.attrs | {
            name: AttrProto(name, name, type_of(default), default=default)
            for name, default in self.extra_attrs.items()
            if name in taken and name not in self.proto.attrs
        }

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """Each attribute's default as kernels take it, or REQUIRED."""
        return {
            name: REQUIRED if a.default is REQUIRED else from_stored(a, a.default)
            for name, a in self.attrs.items()
        }

    @cached_property
    def checks(self) -> dict[str, tuple[AttrProto, Check]]:
        return {name: (a, check_of(a)) for name, a in self.attrs.items()}

    @cached_property
    def inexact_attrs(self) -> tuple[str, ...]:
        return tuple(name for name, a in self.attrs.items() if is_inexact(a))

    @cached_property
    def single_inputs(self) -> frozenset[str]:
        return frozenset(s for s, v in self.proto.inputs.items() if not v.duplicable)

    @cached_property
    def carriers(self) -> frozenset[str]:
        """The inputs that give the values of attributes."""
        return frozenset(s for s, v in self.proto.inputs.items() if v.carries)

    @cached_property
    def is_grad_op(self) -> bool:
        return any(slot.endswith(GRAD) for slot in self.proto.outputs)
