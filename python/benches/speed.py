"""Times the Python package against its targets. It needs a release build: `pip install .` makes one."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np

import gigalife

ENGINES = ["gpu", "cpu"] if gigalife.adapters() else ["cpu"]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def report(work: str, engine: str, figure: str, is_met: bool | None = None) -> None:
    print(f"{work:<46}{engine:<5}{figure}{'  MISSED' if is_met is False else ''}", flush=True)


def advance(engine: str) -> None:
    """Compares Python's whole `advance` call with the program's stepping time, by the median of 15 runs each."""
    options = ["--size=4096", "--soup=0.5", "--no-skip", f"--engine={engine}", "--generations=3072", "--json"]
    ours, theirs = [], []
    for _ in range(15):
        run = json.loads(subprocess.check_output([sys.executable, "-m", "gigalife", "run", *options]))
        theirs.append(run["seconds"])
        life = gigalife.Simulation(size=4096, soup=0.5, skip=False, engine=engine)
        ours.append(seconds(partial(life.advance, 3072)))
        assert life.digest == run["digest"]
    share = median(theirs) / median(ours)
    report("advance, as a share of the program's rate", engine, f"{share:.0%}", share >= 0.95)


def arrays(engine: str) -> None:
    """Times the transfer of large arrays to and from an engine, by the best of three runs."""
    cells = np.random.default_rng(1).integers(0, 2, (16384, 16384), np.bool_)
    life = gigalife.Simulation(cells, engine=engine)
    assert np.array_equal(life.to_numpy(), cells)
    calls: dict[str, Callable[[], object]] = {
        "Simulation(array)": partial(gigalife.Simulation, cells, engine=engine),
        "write(array)": partial(life.write, cells),
        "write(array), in Fortran order": partial(life.write, cells.T),
        "write(array), of int64": partial(life.write, cells.astype(np.int64)),
        "to_numpy()": life.to_numpy,
        "to_numpy(packed=True)": partial(life.to_numpy, packed=True),
    }
    for name, call in calls.items():
        best = min(seconds(call) for _ in range(3))
        report(f"16384x16384, {name}", engine, f"{best:.2f} s", best <= 0.5)


def sweep(work: str, engine: str, start: Callable[[int], gigalife.Simulation], most: float | None = None) -> None:
    """Times 100 universes, each of which is built, advanced by 1,000 generations and counted."""
    stepping, began = 0.0, time.perf_counter()
    for index in range(100):
        life = start(index)
        before = life.seconds
        life.advance(1000)
        stepping += life.seconds - before
        assert life.population >= 0
    total = time.perf_counter() - began
    outside = 1 - stepping / total
    report(work, engine, f"{total:.2f} s, {outside:.1%} outside stepping", None if most is None else outside < most)


def sweeps(engine: str) -> None:
    life = gigalife.Simulation(size=2048, engine=engine)

    def refilled(seed: int) -> gigalife.Simulation:
        life.refill(soup=0.5, seed=seed)
        return life

    def of_rule(index: int) -> gigalife.Simulation:
        survives = "".join(str(count) for count in range(8) if (index + 1) >> count & 1)
        return gigalife.Simulation(size=256, soup=0.5, rule=f"B3/S{survives}", engine=engine)

    sweep(
        "100 soups of 2048x2048, each new", engine, lambda n: gigalife.Simulation(size=2048, seed=n, engine=engine), 0.2
    )
    sweep("100 soups of 2048x2048, refilled", engine, refilled, 0.2)
    sweep("100 rules on 256x256", engine, of_rule)


if __name__ == "__main__":
    print(*gigalife.adapters()[:1])
    for benchmark in (advance, arrays, sweeps):
        for name in ENGINES:
            benchmark(name)
