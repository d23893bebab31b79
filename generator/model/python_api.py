"""What python_api_info.yaml says about one eager function."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from generator.source import Text

# What `use_default_mapping` gives a parameter that has no aliases of its own.
_USUAL_ALIASES = {"x": "input", "y": "other", "axis": "dim"}


class PythonApi(NamedTuple):
    function: Text  # an op, or its in-place form
    names: tuple[Text, ...]  # such as `paddle.Tensor.abs`
    aliases: Mapping[Text, tuple[Text, ...]]  # by parameter
    uses_usual_aliases: bool
    hooks: Mapping[str, Text]  # the C++ that handles its arguments, by key

    def __hash__(self) -> int:
        return hash(self.function)

    def keywords(self, parameter: Text) -> tuple[Text, ...]:
        """The other keywords that a parameter accepts."""
        usual = _USUAL_ALIASES.get(parameter) if self.uses_usual_aliases else None
        return self.aliases.get(
            parameter, (self.function.piece(usual),) if usual else ()
        )
