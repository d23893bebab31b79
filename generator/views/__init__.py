"""Former import path."""

from generator.lowerings import pir as pir
from generator.model.names import EAGER as EAGER
from generator.model.names import PIR as PIR
from generator.model.names import PROGRAM as PROGRAM
from generator.model.names import VIEWS as VIEWS
