"""Former import path."""

from generator.model.types import DATA_TYPES as DATA_TYPES
from generator.model.types import ENUMERATORS as ENUMERATORS
from generator.model.types import TYPES as TYPES
from generator.model.types import Type as Type
from generator.model.types import Value as Value
