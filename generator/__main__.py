"""The `opgen` process."""

import gc
import sys
from typing import NoReturn

from .commands import main


def console() -> NoReturn:
    # A spec is many small objects in no cycle. Looking for cycles among them would
    # take a fifth of a run.
    gc.set_threshold(1_000_000)
    sys.exit(main())


if __name__ == "__main__":
    console()
