"""Checks numeric arguments, so that a bad value raises an error that names its argument."""

import numbers
import operator
from collections.abc import Iterable
from typing import SupportsIndex

Whole = SupportsIndex | float
Size = Whole | Iterable[Whole]
Region = Iterable[Whole]


def whole(name: str, value: object, least: int = 0, most: int = 2**64 - 1) -> int:
    """Returns the value as an integer within the limits. A float with no fraction, such as 1e9, is accepted."""
    if isinstance(value, SupportsIndex):
        number = operator.index(value)
    elif not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    elif float(value).is_integer():
        number = int(float(value))
    else:
        raise ValueError(f"{name} must be a whole number, not {value}")
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number


def optional_whole(name: str, value: Whole | None, least: int = 0, most: int = 2**64 - 1) -> int | None:
    return None if value is None else whole(name, value, least, most)


def coordinate(name: str, value: object) -> int:
    return whole(name, value, -(2**63), 2**63 - 1)


def _parts(name: str, value: object, parts: str) -> list[object]:
    found = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else []
    if len(found) != parts.count(",") + 1:
        raise ValueError(f"{name} must be ({parts}), not {value!r}")
    return found


def point(name: str, value: Iterable[Whole]) -> tuple[int, int]:
    x, y = _parts(name, value, "x, y")
    return coordinate("x", x), coordinate("y", y)


def size(name: str, value: Size | None) -> tuple[int, int] | None:
    """Returns a size as (width, height). A single number is the side of a square."""
    if value is None:
        return None
    width, height = _parts(name, value, "width, height") if isinstance(value, Iterable) else (value, value)
    return whole(f"the width of {name}", width, 1), whole(f"the height of {name}", height, 1)


def region(value: Region | None) -> tuple[int, int, int, int] | None:
    if value is None:
        return None
    x, y, width, height = _parts("region", value, "x, y, width, height")
    return coordinate("x", x), coordinate("y", y), whole("width", width, 1), whole("height", height, 1)
