"""Calling one custom op of the library, eagerly or into a program."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import paddle

from .attributes import AttrType, is_differentiable
from .library import Library

run_custom_op = paddle._C_ops._run_custom_op

_FILLINGS = itertools.count()
_ABSENT_SHAPE = [0] * 7  # which callbacks.h gives an output that infer-meta left unset


class Slot(NamedTuple):
    """An input or an output."""

    is_list: bool = False
    is_optional: bool = False
    is_constant: bool = False  # an input that has no gradient
    is_intermediate: bool = False  # an output that only the gradient sees


class _Required:
    """The default of a parameter that has none, but follows one that has."""

    def __repr__(self) -> str:
        return "nothing"


REQUIRED: Any = _Required()


def flatten(values: Sequence[Any]) -> list[Any]:
    """The tensors of some slots, each of which holds a tensor, a list or None."""
    return [tensor for value in values for tensor in _tensors(value)]


def regroup(tensors: Iterator[Any], like: Sequence[Any]) -> list[Any]:
    """Undo `flatten`."""
    return [
        (
            [next(tensors) for _ in value]
            if isinstance(value, list)
            else None if value is None else next(tensors)
        )
        for value in like
    ]


def _tensors(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


@dataclass(eq=False)
class CustomOp:
    """An op as ops.cc registers it.

    Its inputs there are the tensors, a carrier for each attribute that a tensor may
    give, and a buffer for each output that is a list. Its attributes are those of the
    YAML, and a flag for each output that may not be wanted. `writes` has the output
    that replaces each input in the in-place form.
    """

    library: Library
    name: str
    type: str
    inputs: Mapping[str, Slot]
    attrs: Mapping[str, AttrType]
    outputs: Mapping[str, Slot]
    writes: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.no_carriers = [None for attr in self.attrs.values() if attr.split]

    def checked(self, inputs: Sequence[Any]) -> list[Any]:
        """The inputs with each list as a list, and an empty one as None."""
        values = []
        for (name, slot), value in zip(self.inputs.items(), inputs, strict=True):
            is_list = slot.is_list and isinstance(value, (list, tuple))
            given = (list(value) or None) if is_list else value
            if given is None:
                fits = slot.is_optional
            elif slot.is_list:
                fits = is_list
                for index, item in enumerate(given if is_list else ()):
                    if not _is_tensor(item):
                        place = f"{name}[{index}]"
                        raise TypeError(self._misfit(place, "a tensor", item))
            else:
                fits = _is_tensor(given)
            if not fits:
                wanted = "one or more tensors in a list" if slot.is_list else "a tensor"
                raise TypeError(self._misfit(name, wanted, value))
            values.append(given)
        return values

    def varying(self, inputs: Sequence[Any]) -> dict[str, Any]:
        """The inputs that have a gradient."""
        pairs = zip(self.inputs.items(), inputs, strict=True)
        return {name: value for (name, slot), value in pairs if not slot.is_constant}

    def encode(self, attrs: Sequence[Any], carriers: list[Any] | None = None) -> Any:
        """The attributes as Paddle carries them. A program's tensors go to `carriers`."""
        encoded = []
        for (name, type), value in zip(self.attrs.items(), attrs, strict=True):
            try:
                known = value
                if carriers is not None and type.split:
                    known, carrier = type.split(value)
                    carriers.append(carrier)
                encoded.append(type.encode(known))
            except TypeError:
                raise TypeError(self._misfit(name, type.expected, value)) from None
            except ValueError as error:
                message = f"{self._misfit(name, type.expected, value)}: {error}"
                raise ValueError(message) from None
        return encoded

    def decode(self, encoded: Sequence[Any]) -> list[Any]:
        pairs = zip(self.attrs.values(), encoded, strict=True)
        return [type.decode(value) for type, value in pairs]

    def _misfit(self, name: str, expected: str, value: Any) -> str:
        shown = repr(value)
        if isinstance(value, (paddle.Tensor, paddle.pir.Value)):
            shown = f"a {value.dtype.name.lower()} tensor of shape {list(value.shape)}"
        elif len(shown) > 40:
            shown = f"a {type(value).__name__}"
        return f"{self.name}: {name} must be {expected}, not {shown}"

    def add_name(self, error: Exception) -> None:
        """An error from Paddle or from a kernel does not say which op ran."""
        error.args = (f"{self.name}: {error}",)

    def run(
        self,
        inputs: Sequence[Any],
        encoded: Sequence[Any],
        like: Mapping[str, Any],
        carriers: Sequence[Any] | None = None,
        in_place: bool = False,
    ) -> list[Any]:
        """The outputs, for checked inputs.

        `like` has a forward input for each gradient that is a list or may be absent.
        """
        given = dict(zip(self.inputs, inputs, strict=True))
        replaced = {output: given[name] for name, output in self.writes.items()}
        buffers = {}
        if not in_place:
            # A gradient that is not wanted still needs a buffer.
            models = {
                name: model or flatten(inputs)[:1]
                for name, model in like.items()
                if self.outputs[name].is_list
            } | replaced
            replaced = buffers = {
                name: models[name] and list(map(_buffer, models[name]))
                for name, slot in self.outputs.items()
                if slot.is_list
            }
        operands = [*inputs, *(carriers or self.no_carriers), *buffers.values()]
        flags = [value is not None for value in like.values()]
        type = self.type + "_InPlace" * in_place
        results = iter(self._run(type, operands, [*encoded, *flags], operands))
        outputs = [self._next_output(name, results, replaced) for name in self.outputs]
        for index, name in enumerate(self.outputs):
            if name in like and like[name] is None:
                outputs[index] = None
        # Paddle ignores no_grad when it adds a custom op to a program.
        has_gradients = paddle.is_grad_enabled()
        for tensor in flatten(outputs):
            if not (
                tensor.stop_gradient or (has_gradients and is_differentiable(tensor))
            ):
                tensor.stop_gradient = True
        return outputs

    def _run(
        self,
        type: str,
        operands: Sequence[Any],
        attrs: Sequence[Any],
        traced: Sequence[Any],
    ) -> Any:
        try:
            if paddle.in_dynamic_mode():
                return run_custom_op(type, *operands, *attrs)
            with self.library.tracing(_metas(traced)):
                return run_custom_op(type, *operands, *attrs)
        except Exception as error:
            self.add_name(error)
            raise

    def _next_output(
        self, name: str, results: Iterator[Any], replaced: Mapping[str, Any]
    ) -> Any:
        if name not in replaced:
            output = next(results)
            return None if self.is_absent(name, output) else output
        # An absent output is one placeholder, but in a program an absent list is none.
        is_skipped = self.outputs[name].is_list and not paddle.in_dynamic_mode()
        if replaced[name] is None and not is_skipped:
            next(results)
        return regroup(results, [replaced[name]])[0]

    def keeps_metas(
        self, inputs: Sequence[Any], encoded: Sequence[Any], carriers: Sequence[Any]
    ) -> bool:
        """Whether infer-meta leaves the written inputs' shapes and dtypes as they are."""
        given = dict(zip(self.inputs, inputs, strict=True))
        lists = [name for name, slot in self.outputs.items() if slot.is_list]
        if lists:  # Paddle does not ask for the metas of a list
            return True
        traced = [*inputs, *carriers]
        with paddle.static.program_guard(paddle.static.Program()):
            results = self._run(self.type, [None] * len(traced), encoded, traced)
            outputs = dict(zip(self.outputs, results, strict=True))
            return all(
                may_be_alike(given[name], outputs[output])
                for name, output in self.writes.items()
                if given[name] is not None
            )

    def is_absent(self, name: str, output: Any) -> bool:
        if output is None or isinstance(output, list):
            return output is None
        if isinstance(output, paddle.pir.Value):
            return bool(output.shape == _ABSENT_SHAPE)
        if not self.outputs[name].is_optional:
            return False
        return not output._is_dense_tensor_hold_allocation()


def _buffer(like: Any) -> Any:
    if paddle.in_dynamic_mode():
        return paddle.empty_like(like)
    # Each has its own value, or the program would merge two that are equal.
    return paddle.full_like(like, next(_FILLINGS))


def _is_tensor(value: Any) -> bool:
    if isinstance(value, paddle.pir.Value):
        return bool(value.is_dense_tensor_type())
    return isinstance(value, paddle.Tensor)


def may_be_alike(value: Any, other: Any) -> bool:
    sizes = zip(value.shape, other.shape, strict=False)
    is_alike = (value.dtype, value.ndim) == (other.dtype, other.ndim)
    return is_alike and all(a == b or -1 in (a, b) for a, b in sizes)


def _metas(inputs: Sequence[Any]) -> list[int]:
    metas = []
    for tensors in map(_tensors, inputs):
        metas.append(len(tensors))
        for tensor in tensors:
            metas += [int(tensor.dtype), tensor.ndim, *tensor.shape]
    return metas
