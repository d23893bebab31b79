"""Programs, and the choice of the one that ops are appended to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from phi_sim.core.convert import show
from phi_sim.core.meta import NestedArray, meta_of
from phi_sim.framework.front_end import guarded_front_end

from .block import Block
from .variable import Variable

_PRINTED_ELEMENTS = 8


class Program:
    """A list of ops over named variables, in one block."""

    def __init__(self) -> None:
        self._block = Block(self)

    def global_block(self) -> Block:
        return self._block

    current_block = global_block

    def list_vars(self) -> list[Variable]:
        return list(self._block.vars.values())

    def __str__(self) -> str:
        block = self._block
        written_first: dict[Variable, bool] = {}
        for op in block.ops:
            for variable in (*op.operands, *op.held_variables):
                written_first.setdefault(variable, False)
            for variable in op.results:
                written_first.setdefault(variable, True)
        lines = [
            f"{variable.name}: {meta} = data()"
            for variable, meta in block._feeds.items()
            if not written_first.get(variable)
        ]
        for variable, value in block._constants.items():
            is_long = isinstance(value, NestedArray) or value.size > _PRINTED_ELEMENTS
            text = "..." if is_long else np.asarray(value).tolist()
            lines.append(f"{variable.name}: {meta_of(value)} = constant({text})")
        lines += map(repr, block.ops)
        return "\n".join(["program {", *(f"  {line}" for line in lines), "}"])

    def __repr__(self) -> str:
        return f"<Program of {len(self._block.ops)} ops>"


_main, _startup = Program(), Program()


def default_main_program() -> Program:
    """The program of the innermost `program_guard`, else a global one."""
    block = guarded_front_end.get()
    return block.program if isinstance(block, Block) else _main


def default_startup_program() -> Program:
    """An empty program, for code written for Paddle: there is nothing to set up."""
    return _startup


@contextmanager
def program_guard(
    main_program: Program, startup_program: Program | None = None
) -> Iterator[None]:
    """Inside the `with` block, this thread's ops are appended to `main_program`."""
    if not isinstance(main_program, Program):
        raise TypeError(f"program_guard needs a Program; got {show(main_program)}")
    token = guarded_front_end.set(main_program.global_block())
    try:
        yield
    finally:
        guarded_front_end.reset(token)


def data(
    name: str,
    shape: Sequence[int | None],
    dtype: Any = "float32",
    *,
    stop_gradient: bool | None = None,
    nested: bool = False,
) -> Variable:
    """A variable that `Executor.run` is fed. -1 or None marks an unknown size.

    The shape of a `nested` one is its count of members, then each axis's largest size.
    """
    if name is None or shape is None:
        raise TypeError(f"data needs a name and a shape; got {name!r} and {shape!r}")
    block = default_main_program().global_block()
    return block.create_var(
        name, shape, dtype, stop_gradient=stop_gradient, nested=nested
    )
