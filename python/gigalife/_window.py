"""Opens the window in a process of its own, since a window needs a main thread and can start only once in it."""

import subprocess
import sys

from .__main__ import LAUNCHER
from ._errors import DeviceError


def show(universe: bytes, options: list[str]) -> None:
    """Returns when the window is closed. Ctrl-C closes it too."""
    command = [*LAUNCHER, "view", "--window", *options, "-"]
    outcome = subprocess.run(command, input=universe, stderr=subprocess.PIPE, check=False)
    remarks = outcome.stderr.decode(errors="replace")
    if outcome.returncode != 0:
        raise DeviceError(remarks.strip().removeprefix("error: ") or f"the window ended with code {outcome.returncode}")
    sys.stderr.write(remarks)
