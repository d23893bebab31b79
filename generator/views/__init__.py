"""One folder of YAML defines three sets of ops. Each view says which, in what form."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from generator.model.resolve import Resolved, Resolver

from . import eager, pir, program

PROGRAM, EAGER, PIR = "program", "eager", "pir"


class View(NamedTuple):
    sets: tuple[str, ...]  # those whose files it draws on
    resolve: Callable[[Resolver], Resolved]


VIEWS = {
    PROGRAM: View(program.SETS, program.resolve),
    EAGER: View(eager.SETS, eager.resolve),
    PIR: View(pir.SETS, pir.resolve),
}


def usual_views(is_3x: bool) -> list[str]:
    """Only Paddle 3's layout has the files of the PIR ops."""
    return [name for name in VIEWS if is_3x or name != PIR]
