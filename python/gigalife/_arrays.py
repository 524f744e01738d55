"""Converts arrays of any type and layout to the bytes in C order that the native module takes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Arrays are converted in blocks of this side, which fit a cache. With a power of two, rows would evict each other.
_BLOCK = 264


def as_states(cells: ArrayLike) -> NDArray[np.uint8]:
    """Returns the cells as bytes in C order, and copies them only if they are not in that form already."""
    array = np.asarray(cells)
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"an array of cells needs rows and columns, and this one has the shape {array.shape}")
    if array.dtype.kind not in "biuf":
        raise ValueError(f"an array of cells must hold booleans or whole numbers, not {array.dtype}")
    if array.dtype == np.bool_:
        # Pillow stores True as the byte 255 rather than 1.
        array = (array.view(np.uint8) != 0 if array.view(np.uint8).max() > 1 else array).view(np.uint8)
    if array.dtype == np.uint8 and array.flags.c_contiguous:
        return array
    states = np.empty(array.shape, np.uint8)
    height, width = array.shape
    columns = _BLOCK if abs(array.strides[0]) < abs(array.strides[1]) else min(width, _BLOCK**2)
    rows = _BLOCK**2 // columns
    for top in range(0, height, rows):
        for left in range(0, width, columns):
            block = np.s_[top : top + rows, left : left + columns]
            states[block] = _as_bytes(array[block], top, left)
    return states


def _as_bytes(block: NDArray[Any], top: int, left: int) -> NDArray[np.uint8]:
    with np.errstate(invalid="ignore"):
        states = block.astype(np.uint8)
    if block.dtype.kind == "f" or (block.dtype != np.uint8 and (block.min() < 0 or block.max() > 255)):
        for row, column in np.argwhere(states != block)[:1]:
            place = f"row {top + row}, column {left + column}"
            raise ValueError(f"{place} holds {block[row, column]}, and a state is a whole number from 0 to 255")
    return states


def as_pairs(cells: ArrayLike) -> NDArray[np.int64]:
    array = np.asarray(list(cells) if isinstance(cells, set | frozenset | Iterator) else cells)
    if array.size == 0:
        return np.empty((0, 2), np.int64)
    if array.ndim != 2 or array.shape[1] != 2 or array.dtype.kind not in "iu" or int(array.max()) >= 2**63:
        raise ValueError("cells must be pairs (x, y) of integers that fit 64 bits")
    return np.require(array, np.int64, ["C", "A"])


def as_counts(counts: NDArray[np.int64] | list[int]) -> NDArray[np.int64]:
    """Returns counts as an array. The native module returns a list if a count does not fit `int64`."""
    return np.array(counts, dtype=object) if isinstance(counts, list) else counts
