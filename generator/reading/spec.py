"""Former import path."""

from generator.dialect.reading.spec import Spec as Spec
from generator.model.names import base_name as base_name
