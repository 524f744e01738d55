"""The forms in which cells can be given to a simulation."""

import os
from typing import NamedTuple

from numpy.typing import ArrayLike

from . import _native
from ._arrays import as_states
from ._native import Input

FilePath = str | os.PathLike[str]
Source = FilePath | bytes | ArrayLike


class Place(NamedTuple):
    """A pattern to add to a new universe, with the top left of its live cells at `x`, `y`.

    First it is turned or flipped by `transform` (flip_x, flip_y, rcw, rccw, flip, swap_xy or swap_xy_flip), and then
    advanced alone by `generations`.
    """

    pattern: Source
    x: int
    y: int
    transform: str = "identity"
    generations: int = 0


def as_input(source: Source, invert: bool = False) -> tuple[Input, tuple[int, int] | None]:
    """Returns the native form of a source, and its size if it is an array. `invert` applies only to arrays."""
    if isinstance(source, os.PathLike):
        return Input.file(source), None
    if isinstance(source, bytes | bytearray):
        return Input.contents(bytes(source)), None
    if isinstance(life := getattr(source, "_life", None), _native.Simulation):
        return Input.contents(life.to_bytes()), None
    if isinstance(source, str):
        is_text = any(sign in source for sign in "\n\r!") and not os.path.exists(source)
        return Input.contents(source.encode()) if is_text else Input.named(source), None
    states = as_states(source)
    return Input.rows(as_states(states == 0) if invert else states), (states.shape[1], states.shape[0])
