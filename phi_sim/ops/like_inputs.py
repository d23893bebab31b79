"""Outputs that are like inputs, as most gradients are. Named as in Paddle."""

from __future__ import annotations

from typing import TypeAlias

from phi_sim.core import TensorMeta

from . import library

Meta: TypeAlias = TensorMeta | None


@library.register_infer_meta("UnchangedInferMeta")
def unchanged(x: TensorMeta) -> TensorMeta:
    return x


@library.register_infer_meta("UnchangedMultiInferMeta")
def unchanged_multi(x: list[TensorMeta]) -> list[TensorMeta]:
    return list(x)


@library.register_infer_meta("GeneralBinaryGradInferMeta")
def binary_grad(x: Meta, y: Meta) -> tuple[Meta, ...]:
    return x, y


@library.register_infer_meta("GeneralTernaryGradInferMeta")
def ternary_grad(x: Meta, y: Meta, z: Meta) -> tuple[Meta, ...]:
    return x, y, z


@library.register_infer_meta("GeneralQuinaryGradInferMeta")
def quinary_grad(x: Meta, y: Meta, z: Meta, u: Meta, v: Meta) -> tuple[Meta, ...]:
    return x, y, z, u, v
