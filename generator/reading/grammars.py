"""Former import path."""

from generator.dialect.reading.grammars import KernelFunc as KernelFunc
