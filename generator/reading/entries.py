"""Former import path."""

from generator.dialect.reading.entries import Entry as Entry
from generator.dialect.reading.entries import InferMetaKeys as InferMetaKeys
from generator.dialect.reading.entries import KernelKeys as KernelKeys
