"""Opens the window in its own process, since a window needs the main thread and can start there only once."""

import subprocess
import sys

from .__main__ import LAUNCHER
from ._errors import DeviceError


def show(universe: bytes, options: list[str]) -> None:
    """Shows a saved universe, and returns when the window is closed. Ctrl-C closes the window too."""
    command = [*LAUNCHER, "view", "--window", *options, "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as window:
        try:
            remarks = window.communicate(universe)[1]
        except KeyboardInterrupt:
            # Killing the window, as `subprocess.run` would, could interrupt the saving of the user's edits.
            window.terminate()
            sys.stderr.write(window.communicate()[1].decode(errors="replace"))
            raise
    text = remarks.decode(errors="replace")
    if window.returncode != 0:
        raise DeviceError(text.strip().removeprefix("error: ") or f"the window ended with code {window.returncode}")
    sys.stderr.write(text)
