"""Comparing specs that are held in memory."""

from generator.comparing import compare_sides
from generator.evidence.saved_models import read_models
from generator.sides import Side
from tests.support.specs import MemoryFolder, config, op, spec, write

X = "Tensor x"
REMINDERS = ("missing-checkpoint", "patch-needed")


def compared(old, new, *views, target="", **options):
    sides = (Side(config(target=target), MemoryFolder(files)) for files in (old, new))
    return compare_sides(*sides, views=views, **options)


def codes(old, new, view):
    """Less the reminder that comes with most changes to a saved op."""
    changes = compared(old, new, view).changes
    return [change.code for change in changes if change.code not in REMINDERS]


def having(args, compat="", **entry):
    return spec(op(args=args, **entry), compat)


def saved(folder, files):
    return read_models(write(folder, files) / name for name in files).models
