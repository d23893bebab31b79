"""In a checkout, imports `generated/` under this name. A wheel installs it here."""

from pathlib import Path
from typing import TYPE_CHECKING

from .registry.importing import import_package

if TYPE_CHECKING:
    from generated import *  # noqa: F403
else:
    import_package(__name__, Path(__file__).resolve().parent.parent / "generated")
