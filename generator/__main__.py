"""The `opgen` process."""

import gc
import os
import sys
from typing import NoReturn


def console() -> NoReturn:
    # A spec is many small objects in no cycle. Looking for cycles among them would
    # take a fifth of a run.
    gc.set_threshold(1_000_000)
    from .commands import main

    code = main()
    if "phi_sim" in sys.modules:  # an author's code has run, and may have exit hooks
        sys.exit(code)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)  # without taking every module apart first


if __name__ == "__main__":
    console()
