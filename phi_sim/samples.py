"""What an op's author provides for its tests: samples, a reference and tolerances.

`phi_sim.testing` exports the `register_` functions. They live here so that the built-in
ops can use them without importing the checker.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

from phi_sim.framework import OpInfo
from phi_sim.registry.library import BUILT_IN, F, Function, Library, all_entries, by_key
from phi_sim.registry.projects import global_library, owners
from phi_sim.values.dtypes import DType, as_dtype

Sample: TypeAlias = Mapping[str, Any]
Samples: TypeAlias = Iterator[Sample]


class Tolerance(NamedTuple):
    """An element may be off by `atol + rtol * |expected|`. None keeps the default."""

    rtol: float | None = None
    atol: float | None = None

    @property
    def is_set(self) -> bool:
        return self != (None, None)


class Tolerances(NamedTuple):
    values: Tolerance = Tolerance()
    gradients: Tolerance = Tolerance()


@dataclass(frozen=True)
class Provided:
    """All that is registered for the tests of one op."""

    samples: Callable[[], Iterable[Sample]] = tuple
    reference: Function | None = None
    # None stands for each dtype that has no entry.
    tolerances: Mapping[DType | None, Tolerances] = field(default_factory=dict)
    compare_dtypes: bool = True
    derive: bool = True
    random: bool = False
    max_size: int | None = None
    guessed: bool = False  # nobody has said that the samples are valid

    def tolerance(self, dtype: DType) -> Tolerances:
        return self.tolerances.get(dtype) or self.tolerances.get(None) or Tolerances()


# For an op and its samples function, the options that it was registered with.
_options: dict[tuple[str, Function], Provided] = {}


def register_samples(
    op: str,
    *,
    compare_dtypes: bool = True,
    derive: bool = True,
    random: bool = False,
    max_size: int | None = None,
) -> Callable[[F], F]:
    """Register a function that yields dicts of the op's arguments, by YAML name.

    `compare_dtypes=False` is for an op whose values are meant to depend on the dtype.
    `derive=False` keeps the checker from trying other signs, sizes and attributes.
    `random=True` seeds the global random generators before each call.
    `max_size` limits the number of elements to which a slow op's inputs are enlarged.
    """
    if not (max_size is None or isinstance(max_size, int)):
        raise TypeError(f"register_samples: max_size must be an int; got {max_size!r}")
    register = global_library().register("samples", op)

    def with_options(function: F) -> F:
        _options[op, function] = Provided(
            function,
            compare_dtypes=compare_dtypes and not random,
            derive=derive,
            random=random,
            max_size=max_size,
        )
        return register(function)

    return with_options


def register_reference(op: str) -> Callable[[F], F]:
    """Register a function that says what the op should return.

    It has the op's parameters, takes NumPy arrays, and returns an array, or a tuple
    with one for each output that is not `intermediate`.
    """
    return global_library().register("reference", op)


def register_tolerance(
    op: str,
    dtypes: Any = None,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    grad_rtol: float | None = None,
    grad_atol: float | None = None,
) -> None:
    """Let the op's values be off by `atol + rtol * |expected|`, in these dtypes or all.

    Its gradients may be off by as much, unless `grad_rtol` or `grad_atol` is given.
    """
    values, gradients = Tolerance(rtol, atol), Tolerance(grad_rtol, grad_atol)
    given = [bound for bound in (*values, *gradients) if bound is not None]
    if not given or not all(isinstance(n, Real) and n >= 0 for n in given):
        raise ValueError(
            "register_tolerance: give rtol, atol, grad_rtol or grad_atol as a number"
            f" that is not negative; got {', '.join(map(repr, given)) or 'none'}"
        )
    is_one = isinstance(dtypes, str) or not isinstance(dtypes, Iterable)
    keys = [
        None if d is None else as_dtype(d) for d in ([dtypes] if is_one else dtypes)
    ]
    tolerances = Tolerances(values, gradients if gradients.is_set else values)
    global_library().register("tolerance", op, keys)(lambda: tolerances)


def provided_of(info: OpInfo) -> Provided:
    """The author's parts, else the built-in ones if the op's kernel is built in."""
    ops = [op for op in info.registry.values() if op is not info]
    is_shared = any(distinct_name(op) == info.name for op in ops)
    names = [info.type] if is_shared else [info.name, info.type]
    return _provided(
        names, info.registry.library, or_built_in=_has_built_in_kernel(info)
    )


def distinct_name(info: OpInfo) -> str:
    """The op's name in the YAML, unless it is a sparse op, which may share that."""
    return info.type if info.type == f"sparse_{info.name}" else info.name


def provided_for(name: str, library: Library) -> Provided:
    """As `provided_of`, for an op that runs elsewhere than in phi_sim."""
    has_own = bool(_find("samples", [name], library, or_built_in=False))
    return _provided([name], library, or_built_in=not has_own)


def registered_names(library: Library) -> Iterator[tuple[str, str]]:
    """Each function that a project has called, such as `register_samples`, and its op."""
    for kind in "samples", "reference", "tolerance":
        for name, entries in all_entries(kind).items():
            if any(library in owners(entry.file) for entry in entries):
                yield f"register_{kind}", name


def samples_of(info: OpInfo) -> list[Sample]:
    return list(provided_of(info).samples())


def reference_of(info: OpInfo) -> Function | None:
    return provided_of(info).reference


def _provided(names: Sequence[str], library: Library, *, or_built_in: bool) -> Provided:
    def find(kind: str) -> dict[Any, Function]:
        return _find(kind, names, library, or_built_in=or_built_in)

    samples = find("samples").get(None, tuple)
    options = (_options[n, samples] for n in names if (n, samples) in _options)
    return replace(
        next(options, Provided()),
        reference=find("reference").get(None),
        tolerances={dtype: get() for dtype, get in find("tolerance").items()},
    )


def _find(
    kind: str, names: Sequence[str], library: Library, *, or_built_in: bool
) -> dict[Any, Function]:
    built_in: dict[Any, Function] = {}
    for name in names:
        for rank in filter(None, library.levels(kind, name)):
            if rank[0].library is not BUILT_IN:
                return by_key(kind, name, rank)
            built_in = built_in or by_key(kind, name, rank)
    return built_in if or_built_in else {}


def _has_built_in_kernel(info: OpInfo) -> bool:
    return any(
        entry.function in info.registry.library.kernels(name).values()
        for name in (info.kernel.funcs if info.kernel else ())
        for entry in BUILT_IN.own("kernel", name)
    )
