"""Cellular automata in a few lines of NumPy, which share nothing with gigalife."""

import numpy as np

GRID_ENGINES = ["gpu", "cpu", "sparse", "reference", "auto"]
PLANE_ENGINES = ["sparse", "hashlife", "reference", "auto"]


def neighbours(alive, radius=1):
    shifts = range(-radius, radius + 1)
    return sum(np.roll(alive, (y, x), (0, 1)).astype(int) for y in shifts for x in shifts) - alive


def life(cells, generations=1, born=(3,), survives=(2, 3), states=2, radius=1, wraps=True):
    """Steps the cells. With more than two states, a dying cell decays through the others, as in Generations."""
    for _ in range(generations):
        alive = cells == 1
        count = neighbours(alive, radius) if wraps else neighbours(np.pad(alive, 1))[1:-1, 1:-1]
        lives = np.where(alive, np.isin(count, survives), (cells == 0) & np.isin(count, born))
        cells = np.where(lives, 1, np.where(cells == 0, 0, (cells + 1) % states))
    return cells.astype(np.uint8)


def soup(height=45, width=70, seed=0, states=2):
    return np.random.default_rng(seed).integers(0, states, (height, width), np.uint8)


def same(found, expected):
    found = np.asarray(found)
    return found.dtype == np.uint8 and np.array_equal(found, expected)
