"""Former import path."""

from generator.lowerings.pir import PirAttr as PirAttr
from generator.lowerings.pir import PirOp as PirOp
from generator.lowerings.pir import PirValue as PirValue
