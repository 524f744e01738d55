"""Opens the window in a process of its own, since a window needs a main thread and can start only once in it."""

import subprocess
import sys

from .__main__ import LAUNCHER
from ._errors import DeviceError


def show(universe: bytes, options: list[str]) -> None:
    """Returns when the window is closed. Ctrl-C closes it too."""
    command = [*LAUNCHER, "view", "--window", *options, "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as window:
        try:
            remarks = window.communicate(universe)[1]
        except KeyboardInterrupt:
            # Killing it, as `subprocess.run` would, could cut short the saving of what was drawn.
            window.terminate()
            sys.stderr.write(window.communicate()[1].decode(errors="replace"))
            raise
    text = remarks.decode(errors="replace")
    if window.returncode != 0:
        raise DeviceError(text.strip().removeprefix("error: ") or f"the window ended with code {window.returncode}")
    sys.stderr.write(text)
