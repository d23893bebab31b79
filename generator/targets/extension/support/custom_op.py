"""Calling one custom op of the library, eagerly or into a program."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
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
    return [each for value in values for each in _tensors(value)]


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


class CustomOp:
    """An op as ops.cc registers it.

    Its inputs there are the tensors, a carrier for each attribute that a tensor may
    stand for, and a buffer for each output that is a list. Its attributes are those of
    the YAML, and a flag for each output that may not be wanted.
    """

    def __init__(
        self,
        library: Library,
        name: str,
        type: str,
        inputs: Mapping[str, Slot],
        attrs: Mapping[str, AttrType],
        outputs: Mapping[str, Slot],
    ) -> None:
        self._library = library
        self.name = name
        self.type = type
        self.inputs = inputs
        self.attrs = attrs
        self.outputs = outputs
        self.no_carriers = [None for each in attrs.values() if each.split]

    def checked(self, inputs: Sequence[Any]) -> list[Any]:
        """The inputs with each list as a list, and an empty one as None."""
        values = []
        for (name, slot), value in zip(self.inputs.items(), inputs, strict=True):
            is_list = slot.is_list and isinstance(value, (list, tuple))
            given = (list(value) or None) if is_list else value
            if given is None:
                fits = slot.is_optional
            elif slot.is_list:
                fits = is_list and all(map(_is_tensor, given))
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

    def run(
        self,
        inputs: Sequence[Any],
        encoded: Sequence[Any],
        like: Mapping[str, Any],
        carriers: Sequence[Any] | None = None,
        suffix: str = "",
    ) -> list[Any]:
        """The outputs, for checked inputs.

        `like` has a forward input for each gradient that is a list or may be absent.
        """
        buffers = {
            name: [_buffer(each) for each in like[name] or flatten(inputs)[:1]]
            for name, slot in self.outputs.items()
            if slot.is_list
        }
        given = [*inputs, *(carriers or self.no_carriers), *buffers.values()]
        flags = [value is not None for value in like.values()]
        arguments = (self.type + suffix, *given, *encoded, *flags)
        if paddle.in_dynamic_mode():
            results = run_custom_op(*arguments)
        else:
            with self._library.tracing(self.name, _metas(given)):
                results = run_custom_op(*arguments)
        shapes = [buffers.get(name, True) for name in self.outputs]
        outputs = regroup(iter(results), shapes)
        for index, name in enumerate(self.outputs):
            is_unwanted = name in like and like[name] is None
            if is_unwanted or self.is_absent(name, outputs[index]):
                outputs[index] = None
        for tensor in flatten(outputs):
            if not (tensor.stop_gradient or is_differentiable(tensor)):
                tensor.stop_gradient = True
        return outputs

    def is_absent(self, name: str, output: Any) -> bool:
        if isinstance(output, paddle.pir.Value):
            return bool(output.shape == _ABSENT_SHAPE)
        if not self.outputs[name].is_optional:
            return False
        return not output._is_dense_tensor_hold_allocation()


def _buffer(like: Any) -> Any:
    if paddle.in_dynamic_mode():
        return paddle.empty_like(like)
    # Each has its own filling, or the program would merge two that are alike.
    return paddle.full_like(like, next(_FILLINGS))


def _is_tensor(value: Any) -> bool:
    if isinstance(value, paddle.pir.Value):
        return bool(value.is_dense_tensor_type())
    return isinstance(value, paddle.Tensor)


def _metas(inputs: Sequence[Any]) -> list[int]:
    metas = []
    for tensors in map(_tensors, inputs):
        metas.append(len(tensors))
        for tensor in tensors:
            metas += [int(tensor.dtype), tensor.ndim, *tensor.shape]
    return metas
