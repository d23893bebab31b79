"""A seeded, bounded search for arguments that an op accepts."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations_with_replacement
from typing import Any, TypeAlias

import numpy as np

from phi_sim.samples import Sample
from phi_sim.values.meta import Buffer, arrays_of

from ..comparing import rerun_difference
from ..errors import FAULTS, Crashed
from ..subject import Subject
from ..values import all_finite, flat
from .choices import Choice, Choices, forms
from .data import Shape, tensors

_Guess: TypeAlias = dict[str, Any]  # one choice for each argument

_SPAN, _DTYPE = "range of numbers", "kernel dtype"  # choices for all inputs at once
_SPANS = Choice(["-2..2", "0.1..0.9", "1.1..3"], is_varied=False)
_DTYPES = ("float64", "float32", "complex128", "int64", "int32")  # by preference
_CALLS_PER_START = 60
_MIXTURES = 16
_MAX_CRASHES = 3  # each costs a new process
_MAX_SAMPLES = 10
_MAX_ELEMENTS = 10_000  # of a result


@dataclass
class Guessed:
    samples: list[Sample] = field(default_factory=list)
    # Each guess that crashed, hung or gave garbage, what happened, and a reproducer.
    mishaps: list[tuple[Sample, str, str | None]] = field(default_factory=list)
    refusal: str = ""  # the op's error for the first guess that it rejected
    is_random: bool = False  # a result depends on the runtime's seed


def guess_samples(subject: Subject, seed: int = 0) -> Guessed:
    """A few samples that the op accepts and gives finite results for."""
    search = _Search(subject, seed)
    alternatives = forms(subject.op)
    available = [dtype.name for dtype in subject.dtypes(subject.devices[0])]
    preferred = [name for name in _DTYPES if name in available]
    dtypes = Choice((preferred or available or ["float64"])[:2], is_varied=False)
    for form in alternatives:
        accepted = search.accepted({**form, _SPAN: _SPANS, _DTYPE: dtypes})
        chosen = _covering(accepted, _MAX_SAMPLES // len(alternatives))
        search.result.samples += map(search.sample, chosen)
    search.result.is_random = any(map(search.is_random, search.result.samples))
    return search.result


def likeliest_sample(subject: Subject) -> Sample:
    """The first guess, without a call of the op."""
    guess = {name: choice.values[0] for name, choice in forms(subject.op)[0].items()}
    return _Search(subject, 0).sample(guess | {_SPAN: "-2..2", _DTYPE: "float64"})


def _is_unwritten(data: Buffer) -> bool:
    """A Paddle process sets all bits of new memory. Arithmetic gives no such NaN."""
    floats = (a.ravel() for a in arrays_of(data) if a.dtype.kind == "f")
    return any((array.view(f"i{array.itemsize}") == -1).any() for array in floats)


def _without_optional(choices: Choices) -> _Guess:
    return {name: None for name, choice in choices.items() if None in choice.values}


def _covering(guesses: list[_Guess], limit: int) -> list[_Guess]:
    """The first two, then those that add the most choices and pairs of choices."""
    chosen: list[_Guess] = []
    covered: set[tuple[str, str]] = set()

    def new_pairs(guess: _Guess) -> set[tuple[str, str]]:
        return set(combinations_with_replacement(map(repr, guess.items()), 2)) - covered

    def gain(guess: _Guess) -> tuple[bool, int, int]:
        pairs = new_pairs(guess)
        choices = sum(first == second for first, second in pairs)
        return bool(pairs) and guess in guesses[:2], choices, len(pairs)

    while len(chosen) < limit and any(map(new_pairs, guesses)):
        chosen.append(max(guesses, key=gain))
        covered |= new_pairs(chosen[-1])
    return chosen


class _Search:
    def __init__(self, subject: Subject, seed: int) -> None:
        self.result = Guessed()
        self._subject, self._seed = subject, seed
        self._parameters = subject.op.parameters
        self._crashes = 0
        self._errors: dict[str, str] = {}  # by guess; empty if the op accepts it

    def accepted(self, choices: Choices) -> list[_Guess]:
        """The first guess that the op accepts, and its accepted variations."""
        likeliest = {name: choice.values[0] for name, choice in choices.items()}
        first, *names = choices  # the others may depend on the first input's shape
        others = {name: choices[name] for name in names}
        for value in choices[first].values:
            complete = likeliest | {first: value}
            for start in complete, complete | _without_optional(choices):
                if base := self._repaired(start, others):
                    variations = self._variations(base, choices)
                    return [guess for guess in variations if not self._error(guess)]
        return []

    def _repaired(self, start: _Guess, choices: Choices) -> _Guess | None:
        """Change one argument at a time, and go on from each guess with a new error."""
        pending, seen = [start], set()
        for _ in range(_CALLS_PER_START):
            if not pending:
                break
            guess = pending.pop(0)
            if not (error := self._error(guess)):
                return guess
            if (kind := re.sub(r"\[[-\d, ]*\]|-?\d+", "", error)) not in seen:
                seen.add(kind)
                pending[:0] = self._repairs(guess, choices, error)
        return None

    def _repairs(self, guess: _Guess, choices: Choices, error: str) -> list[_Guess]:
        """The arguments that the error names come first. It may quote valid strings."""
        words = set(re.findall(r"[a-z0-9]+", error.lower().replace("_", "")))
        quoted = re.findall(r"[\"'`](\w+)[\"'`]", error)
        strings = [p.name for p in self._parameters if p.type == "str"]
        return [
            guess | {name: value}
            for name in sorted(choices, key=lambda n: n.replace("_", "") not in words)
            for value in [*choices[name].values, *(quoted if name in strings else ())]
            if value != guess[name]
        ]

    def _variations(self, base: _Guess, choices: Choices) -> Iterator[_Guess]:
        """Leave the optional inputs out, change each argument, then change several."""
        yield base
        yield base | _without_optional(choices)
        accepted = {}
        for name, (values, is_varied) in choices.items():
            values = [v for v in values if is_varied or v in (base[name], None)]
            accepted[name] = [v for v in values if not self._error(base | {name: v})]
        for name, values in accepted.items():
            yield from (base | {name: value} for value in values)
        rng = np.random.default_rng(self._seed)
        for _ in range(_MIXTURES):
            yield base | {k: v[rng.integers(len(v))] for k, v in accepted.items() if v}

    def _error(self, guess: _Guess) -> str:
        """Why the op does not accept the guess; empty if it does."""
        key = repr(guess)
        if key not in self._errors:
            self._errors[key] = self._run(self.sample(guess))
            self.result.refusal = self.result.refusal or self._errors[key]
        return self._errors[key]

    def _run(self, sample: Sample) -> str:
        subject = self._subject
        if self._crashes >= _MAX_CRASHES:
            return "it crashed too often"
        try:
            outputs = subject.run(subject.arguments(sample), self._seed)
        except Crashed as crash:
            self._crashes += 1
            return self._mishap(sample, str(crash))
        except FAULTS as error:
            return str(error) or repr(error)
        size = sum(flat(output).size for output in outputs.values())
        if not 0 < size <= _MAX_ELEMENTS:
            return "its results are empty or too large"
        for label in (label for label in outputs if _is_unwritten(outputs[label])):
            return self._mishap(sample, f"{label} has memory that nothing has written")
        if not all_finite(outputs.values()):
            return f"its results are not finite in this {_SPAN}"
        return ""

    def _mishap(self, sample: Sample, what: str) -> str:
        self.result.mishaps.append((sample, what, self._subject.reproducer(None)))
        return what

    def is_random(self, sample: Sample) -> bool:
        if "seed" in sample:
            return True
        arguments = self._subject.arguments(sample)
        with suppress(*FAULTS, Crashed):  # the checks report these
            runs = (self._subject.run(arguments, seed).values() for seed in (1, 2))
            return any(map(rerun_difference, *runs))
        return False

    def sample(self, guess: _Guess) -> Sample:
        sample: dict[str, Any] = {}
        first: Shape | None = None
        dtype = np.dtype(guess[_DTYPE])
        for parameter in self._parameters:
            name, value = parameter.name, guess[parameter.name]
            if parameter.is_tensor and value is not None:
                # An input keeps its numbers when other arguments change.
                rng = np.random.default_rng([self._seed, zlib.crc32(name.encode())])
                data = tensors(value, first or (3, 4), dtype, guess[_SPAN], rng)
                first = first or data[0].shape
                value = data if parameter.type == "Tensor[]" else data[0]
            sample[name] = value
        return sample
