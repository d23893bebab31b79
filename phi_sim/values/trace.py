"""The logger that traces every op. `PHI_SIM_LOG=debug` prints it on stderr."""

import logging
import os
import warnings

trace = logging.getLogger("phi_sim")


def _configure(setting: str) -> None:
    if setting.lower() in ("", "0", "off"):
        return
    level = logging.getLevelName(setting.upper())
    if not isinstance(level, int):
        warnings.warn(
            f"PHI_SIM_LOG={setting} is not a logging level; try PHI_SIM_LOG=debug",
            stacklevel=2,
        )
        return
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("[phi_sim] %(message)s"))
    trace.addHandler(handler)
    trace.setLevel(level)


_configure(os.environ.get("PHI_SIM_LOG", "").strip())
