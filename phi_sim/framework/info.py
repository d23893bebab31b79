"""All that is registered for one op."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from phi_sim.core.errors import MissingImplementationError
from phi_sim.core.registry import get_infer_meta, has_kernel, require_kernel

from .attributes import Check, check_of, from_stored, is_inexact
from .call import call
from .desc import GRAD, GradOpMaker, OpDesc
from .proto import REQUIRED, AttrProto, Constant, OpMaker, OpProto
from .signature import (
    ArgumentContext,
    KernelSignature,
    SignatureFunction,
    get_signature,
)

if TYPE_CHECKING:
    from .registry import OpRegistry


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

    call = call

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
        return self.choose_signature(given, is_runtime=is_runtime)

    def choose_signature(
        self, given: Mapping[str, str], *, is_runtime: bool
    ) -> KernelSignature:
        """The signature for the inputs in `given`, which maps them to their kinds."""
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

    def require_implementation(self, *, kernel: bool) -> None:
        """Raise one error that names each hand-written part that is missing."""
        self.registry.import_modules()
        if self.infer_meta is None or self.kernel is None:
            key = "infer_meta" if self.kernel else "kernel"
            raise MissingImplementationError(f"the YAML gives the op no `{key}`")
        lookups: list[tuple[Callable[[str], object], str]] = []
        if kernel and not any(map(has_kernel, self.kernel.funcs)):
            lookups.append((require_kernel, self.kernel.funcs[0]))
        lookups.append((get_infer_meta, self.infer_meta.func))
        if self.signature is None:
            lookups.append((get_signature, self.type))
        missing = []
        for look_up, name in lookups:
            try:
                look_up(name)
            except MissingImplementationError as error:
                missing.append(str(error))
        if missing:
            raise MissingImplementationError(". Also, ".join(missing))

    # What every call needs of the proto, worked out once.

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """Each attribute's default as kernels take it, or REQUIRED."""
        return {
            name: REQUIRED if a.default is REQUIRED else from_stored(a, a.default)
            for name, a in self.proto.attrs.items()
        }

    @cached_property
    def checks(self) -> dict[str, tuple[AttrProto, Check]]:
        return {name: (a, check_of(a)) for name, a in self.proto.attrs.items()}

    @cached_property
    def inexact_attrs(self) -> tuple[str, ...]:
        return tuple(name for name, a in self.proto.attrs.items() if is_inexact(a))

    @cached_property
    def single_inputs(self) -> frozenset[str]:
        return frozenset(s for s, v in self.proto.inputs.items() if not v.duplicable)

    @cached_property
    def carriers(self) -> frozenset[str]:
        """The inputs that stand for attributes."""
        return frozenset(s for s, v in self.proto.inputs.items() if v.carries)

    @cached_property
    def is_grad_op(self) -> bool:
        return any(slot.endswith(GRAD) for slot in self.proto.outputs)
