"""The `gigalife` program."""

import os
import signal
import sys

from . import _native

LAUNCHER = [sys.executable, "-m", "gigalife"]


def main() -> None:
    # Python's own handler would only record Ctrl-C, and not act on it until the program had finished.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Without this variable, a library that Linux drivers load prints an error about Wayland.
    if sys.platform == "linux":
        os.environ.setdefault("XDG_RUNTIME_DIR", "/nonexistent")
    sys.exit(_native.run_program(LAUNCHER, sys.argv[1:]))


if __name__ == "__main__":
    main()
