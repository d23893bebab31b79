"""The choice of the program that ops are appended to, and its data variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from phi_sim.running.front_end import guarded_front_end
from phi_sim.values.convert import show

from .program import Block, Program
from .variable import Variable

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
