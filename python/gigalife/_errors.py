"""The package's own exceptions, and its warning."""

import sys
import warnings
from collections.abc import Iterable


class PatternError(ValueError):
    """The input is not a pattern, or is damaged. `line` and `column` count from 1, and may be None."""

    __module__ = "gigalife"

    def __init__(self, message: str, place: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.line = place[0] if place else None
        self.column = place[1] if place else None


class LimitError(MemoryError, ValueError):
    """A request exceeds a limit on memory, coordinates, generations or the size of a picture."""

    __module__ = "gigalife"


class DeviceError(RuntimeError):
    """There is no usable GPU, or it has failed and the cells that it held are gone."""

    __module__ = "gigalife"


class Note(UserWarning):
    """A warning about a file or about the choice of engine, which did not stop the work."""

    __module__ = "gigalife"


def warn(notes: Iterable[str]) -> None:
    """Issues each note as a warning that points at the nearest caller outside this package."""
    for note in notes:
        level = 1
        while sys._getframe(level - 1).f_back and sys._getframe(level - 1).f_globals.get("__package__") == __package__:
            level += 1
        warnings.warn(note, Note, stacklevel=level)
