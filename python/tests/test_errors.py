"""Bad input is an ordinary exception that names its cause."""

import doctest
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from oracle import same, soup

import gigalife
from gigalife import LimitError, PatternError, Simulation


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"source": np.zeros((2, 2, 2))}, ValueError, r"shape \(2, 2, 2\)"),
        ({"source": np.zeros((0, 2))}, ValueError, "rows and columns"),
        ({"source": [[0, 0], [0, -1]]}, ValueError, "row 1, column 1 holds -1"),
        ({"source": [[0, 256]]}, ValueError, "holds 256"),
        ({"source": [[np.nan]]}, ValueError, "holds nan"),
        ({"source": [["o"]]}, ValueError, "booleans or whole numbers"),
        ({"source": [[0, 2]]}, ValueError, "state 2"),
        ({"source": "no-such-name"}, ValueError, "no-such-name"),
        ({"source": "missing.rle"}, FileNotFoundError, "missing.rle"),
        ({"source": Path(".")}, OSError, "directory"),
        ({"source": "glider", "soup": 0.5}, ValueError, "only one of source and soup"),
        ({"source": "gosper-gun", "size": 8}, ValueError, "larger than"),
        ({"rule": "B9/S"}, ValueError, "B9/S"),
        ({"engine": "abacus"}, ValueError, "abacus"),
        ({"topology": "doughnut"}, ValueError, "a topology is torus"),
        ({"topology": "T9,9", "size": 8}, ValueError, "conflicts"),
        ({"size": -1}, ValueError, "width of size"),
        ({"size": (1, 2, 3)}, ValueError, "width, height"),
        ({"size": 8, "soup": 1.5}, ValueError, "density"),
        ({"soup": 0.5}, ValueError, "soup needs"),
        ({"size": 10**8, "soup": 0.5, "engine": "cpu"}, MemoryError, "memory"),
        ({"size": 8, "engine": "gpu", "adapter": "abacus"}, ValueError, "abacus"),
        ({"size": 8, "engine": "gpu", "adapter": 99}, ValueError, "no adapter has the number 99"),
        ({"size": 8, "engine": "gpu", "adapter": -1}, ValueError, "adapter must be from 0 to 99"),
        ({"cells": [(0.5, 1)]}, ValueError, "pairs"),
    ],
)
def test_a_bad_universe(options, error, cause):
    with pytest.raises(error, match=cause):
        Simulation(**options)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda life: life.advance(-1), ValueError, "generations must be from 0"),
        (lambda life: life.advance(1.5), ValueError, "whole number"),
        (lambda life: life.advance("1"), TypeError, "whole number"),
        (lambda life: life.populations(10, every=0), ValueError, "every"),
        (lambda life: life.populations(2**60), LimitError, "memory"),
        (lambda life: life.to_numpy((0, 0, 2**40, 2**40)), LimitError, "memory"),
        (lambda life: life.to_numpy((2**63 - 1, 0, 9, 9)), ValueError, "end of the plane"),
        (lambda life: life.write(soup(), at=(0, 0)), ValueError, "grid"),
        (lambda life: life.write([[1, 2]]), ValueError, "state 2"),
        (lambda life: life.refill(soup(99, 99)), ValueError, "larger than"),
        (lambda life: life.picture(scale=0), ValueError, "scale"),
        (lambda life: life.picture(scale=1e9), ValueError, "pixels"),
        (lambda life: life.save("a.doc"), ValueError, "must end in"),
        (lambda life: life.save("no/such/folder.rle"), FileNotFoundError, "folder.rle"),
    ],
)
def test_a_bad_call_changes_nothing(call, error, cause):
    simulation = Simulation(soup(), engine="cpu")
    with pytest.raises(error, match=cause):
        call(simulation)
    assert same(simulation, soup())


def test_a_bad_pattern_has_a_place():
    with pytest.raises(PatternError) as caught:
        Simulation("x = 3, y = 3\nbo$2?o!")
    sent = pickle.loads(pickle.dumps(caught.value))
    assert (sent.line, sent.column) == (2, 5)


def test_a_note_is_a_warning_about_the_callers_line(tmp_path):
    with pytest.warns(gigalife.Note, match="cannot hold") as notes:
        Simulation(soup()).save(tmp_path / "a.cells")
    assert notes[0].filename == __file__


def test_the_examples_in_the_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for module in (gigalife, gigalife._functions):
        outcome = doctest.testmod(module, extraglobs={"Simulation": Simulation})
        assert outcome.attempted > 0
        assert outcome.failed == 0
    for name in ("README.md", "docs/python.md"):
        page = (Path(__file__).parents[2] / name).read_text(encoding="utf-8")
        examples = re.findall("```python\n(.*?)```", page, re.DOTALL)
        assert examples
        exec("".join(examples), {})
