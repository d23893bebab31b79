"""The `opgen` process."""

import gc


def console() -> int:
    # A spec is many small objects in no cycle. Looking for cycles among them would
    # take a fifth of a run, and once more at exit.
    gc.set_threshold(1_000_000)
    from .commands import main

    code = main()
    gc.freeze()
    return code


if __name__ == "__main__":
    raise SystemExit(console())
