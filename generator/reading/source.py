"""Former import path."""

from generator.folders import MAX_FILE_BYTES as MAX_FILE_BYTES
from generator.source import Text as Text
