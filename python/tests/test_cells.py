"""Checks that cells go in and out unchanged as arrays, files and pickles."""

import copy
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread, imsave
from oracle import GRID_ENGINES, life, same, soup

import gigalife
from gigalife import Simulation

GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
SAVED = Path(__file__).parents[2] / "tests/saved"


def program(*arguments):
    command = [Path(sys.executable).with_name("gigalife"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("dtype", [bool, "u1", "i1", ">i2", "u4", "i8", ">u8", "f4"])
def test_any_type_in_any_order(dtype):
    cells = soup(1100, 600).astype(dtype)
    broadcast = np.broadcast_to(cells[0], (9, 600))
    for array in [cells, np.asfortranarray(cells), cells.T, cells[::-2, 3::5], broadcast]:
        assert same(Simulation(array, engine="cpu"), array)


def test_any_byte_but_0_is_true():
    assert same(Simulation(np.array([[0, 2, 255]], np.uint8).view(bool)), [[0, 1, 1]])


def test_the_array_is_not_kept():
    cells = soup()
    simulation = Simulation(cells)
    cells[:] = 0
    simulation.to_numpy()[:] = 0
    assert same(simulation, soup())


@pytest.mark.parametrize("engine", GRID_ENGINES)
def test_regions(engine):
    cells = soup()
    simulation = Simulation(cells, engine=engine)
    assert simulation.grid == (-35, -22, 70, 45)
    assert same(simulation.to_numpy((-30, -20, 11, 7)), cells[2:9, 5:16])
    assert same(
        simulation.to_numpy((-38, -23, 80, 3), packed=True), np.packbits(np.pad(cells, ((1, 0), (3, 7)))[:3], 1)
    )
    simulation.write(GLIDER, at=(0, 0))
    simulation.set_state(-35, 22, 1)
    cells[22:25, 35:38], cells[44, 0] = GLIDER, 1
    assert (simulation.state(1, 0), simulation.state(0, 0)) == (1, 0)
    simulation.advance(8)
    assert same(simulation.to_numpy(packed=True), np.packbits(life(cells, 8), axis=1))


def test_sources(tmp_path):
    path = tmp_path / "glider!.rle"
    path.write_text("x = 3, y = 3\nbo$2bo$3o!")
    for source in ["glider", "bo$2bo$3o!", ".O\n..O\nOOO", path, str(path), path.read_bytes(), GLIDER]:
        assert same(Simulation(source, topology="unbounded"), GLIDER)
    assert same(Simulation(cells={(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}), GLIDER)
    placed = Simulation(place=[gigalife.Place("glider", 10, 20, "flip_x"), ([[1]], 0, 0)])
    assert same(placed.to_numpy((10, 20, 3, 3)), np.fliplr(GLIDER))
    assert placed.population == 6
    assert same(Simulation(GLIDER, invert=True), np.logical_not(GLIDER))
    assert Simulation().to_numpy().shape == (0, 0)


@pytest.mark.parametrize("name", ["a.rle", "a.mc", "a.pbm.zst", "a.pgm", "a.png"])
def test_files_that_hold_everything(tmp_path, name):
    simulation = Simulation(soup(), rule="B36/S23")
    simulation.advance(3)
    simulation.save(tmp_path / name)
    again = Simulation(tmp_path / name)
    assert same(again, life(soup(), 3, born=(3, 6)))
    assert (again.rule, again.generation) == ("B36/S23", 3)


def test_the_program_reads_and_writes_what_numpy_does(tmp_path):
    np.save(tmp_path / "in.npy", np.asfortranarray(soup().astype(">i4")))
    program("run", tmp_path / "in.npy", "--topology=torus", "-g", 12, "-o", tmp_path / "out.npy")
    assert same(np.load(tmp_path / "out.npy"), life(soup(), 12))


def test_pictures(tmp_path):
    imsave(tmp_path / "in.png", soup(), cmap="gray")
    with pytest.warns(gigalife.Note, match="invert=True"):
        assert same(Simulation(tmp_path / "in.png", topology="torus"), soup())
    simulation = Simulation(tmp_path / "in.png", topology="torus", invert=True)
    picture = simulation.picture(scale=2)
    assert np.array_equal(picture[..., 1] > 127, np.kron(1 - soup(), np.ones((2, 2))))
    (tmp_path / "shown.png").write_bytes(simulation._repr_png_())
    assert np.array_equal(imread(tmp_path / "shown.png")[::9, ::9, 1] > 0.5, 1 - soup())


def test_a_soup_is_the_programs():
    expected = json.loads(program("run", "--size=300x200", "--soup=0.375", "--seed=5", "-g", 50, "--json"))
    simulation = Simulation(size=(300, 200), soup=0.375, seed=5)
    simulation.advance(50)
    assert (simulation.digest, simulation.population) == (expected["digest"], expected["population"])


@pytest.mark.parametrize("engine", GRID_ENGINES)
@pytest.mark.parametrize("twin_of", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_copies(engine, twin_of):
    cells, rule = soup(states=4), {"born": (2,), "survives": (3, 4, 5), "states": 4}
    simulation = Simulation(cells, rule="345/2/4", engine=engine)
    simulation.advance(3)
    twin = twin_of(simulation)
    twin.advance(4)
    assert (twin.generation, twin.engine) == (7, simulation.engine)
    assert same(twin, life(cells, 7, **rule))
    assert same(simulation, life(cells, 3, **rule))


def test_a_copy_is_never_a_view():
    with pytest.raises(ValueError, match="only copied"):
        Simulation(GLIDER).__array__(copy=False)


class Tagged(Simulation):
    pass


@pytest.mark.parametrize("twin_of", [copy.copy, copy.deepcopy, lambda life: pickle.loads(pickle.dumps(life))])
def test_a_twin_has_the_attributes_and_the_density(twin_of):
    simulation = Tagged(size=40, soup=0.1, engine="cpu")
    simulation.tags = [1]
    twin = twin_of(simulation)
    assert (type(twin), twin.tags, twin.tags is simulation.tags) == (Tagged, [1], twin_of is copy.copy)
    twin.refill(seed=7)
    assert twin.digest == Simulation(size=40, soup=0.1, seed=7, engine="cpu").digest


def test_other_sources():
    first = Simulation(cells=zip([0, 1, 2], [5, 5, 5], strict=True), rule="HighLife")
    second = Simulation(first)
    assert (second.rule, second.size, second.bounds) == ("B36/S23", None, (0, 5, 3, 1))
    assert Simulation(size=9, rule="LifeHistory", engine="cpu").states == 7


def test_a_shrunken_picture_is_noted(tmp_path):
    simulation = Simulation(size=(3000, 10), soup=0.3, engine="cpu")
    with pytest.warns(gigalife.Note, match="scale=1"):
        simulation.save(tmp_path / "a.png")
    simulation.save(tmp_path / "a.png", scale=1)
    assert Simulation(tmp_path / "a.png", engine="cpu").digest == simulation.digest


def test_saved_pickles_still_open():
    simulation, search = pickle.loads((SAVED / "v2.pickle").read_bytes())
    assert (simulation.rule, simulation.size, simulation.generation, simulation.engine) == (
        "B36/S23",
        (10, 8),
        4,
        "cpu",
    )
    assert same(simulation.to_numpy(simulation.bounds), GLIDER)
    assert search.objects == gigalife.search(5).objects
