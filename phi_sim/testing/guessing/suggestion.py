"""A samples function for an author to paste."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..subject import Subject
from .search import guess_samples, likeliest_sample
from .unsafe import reason_to_skip

_MAX_SAMPLES = 3


def samples_source(subject: Subject, seed: int) -> str:
    """With samples that the op accepts, if the search finds any."""
    op = subject.op
    guessed = None if reason_to_skip(op) else guess_samples(subject, seed)
    options = ", random=True" if guessed and guessed.is_random else ""
    lines = [
        "import numpy as np\n\nfrom phi_sim.testing import register_samples\n\n",
        f'@register_samples("{op.name}"{options})',
        f"def {op.name}_samples():",
        "    rng = np.random.default_rng(0)",
    ]
    if not (samples := guessed and guessed.samples):
        lines.append("    # A guess from the types. Change it to what the op accepts.")
    for sample in (samples or [likeliest_sample(subject)])[:_MAX_SAMPLES]:
        items = (f'"{name}": {_literal(value)}' for name, value in sample.items())
        lines.append(f"    yield {{{', '.join(items)}}}")
    return "\n".join(lines) + "\n"


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if not isinstance(value, np.ndarray):
        return f'float("{value}")' if value in (np.inf, -np.inf) else repr(value)
    if value.dtype.kind != "f":
        return f'np.array({value.tolist()}, "{value.dtype}")'
    cast = "" if value.dtype == np.float64 else f'.astype("{value.dtype}")'
    return f"rng.uniform({value.min():.2g}, {value.max():.2g}, {value.shape}){cast}"
