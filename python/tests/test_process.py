"""Checks how the package behaves with threads, signals, forks and the window."""

import json
import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from oracle import life, same, soup

from gigalife import DeviceError, Search, Simulation

# The deadline, in seconds, only keeps a broken test from hanging.
DEADLINE = 120
# A soup never settles under this rule, so a long call goes on until it is interrupted.
RESTLESS = {"size": 300, "soup": 0.5, "rule": "B34/S34"}


def script(text, **options):
    command = [sys.executable, "-W", "ignore", "-c", "import gigalife, os\n" + textwrap.dedent(text)]
    return subprocess.run(command, capture_output=True, text=True, timeout=DEADLINE, check=False, **options)


def interrupt(endless_call):
    def run():
        # The timer's thread can run only if the call lets go of the interpreter's lock.
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        endless_call(10**12)

    # The timer starts within this block, so that even on a stalled machine the signal cannot end pytest itself.
    with pytest.raises(KeyboardInterrupt):
        run()


@pytest.mark.parametrize("engine", ["gpu", "cpu", "sparse"])
@pytest.mark.parametrize("call", ["advance", "advance_until_stable", "settle", "verify"])
def test_ctrl_c_ends_on_a_whole_generation(engine, call):
    simulation, again = Simulation(**RESTLESS, engine=engine), Simulation(**RESTLESS, engine="cpu")
    simulation.advance(1)
    interrupt(getattr(simulation, call))
    simulation.advance(1)
    again.advance(simulation.generation)
    assert simulation.digest == again.digest


def test_ctrl_c_keeps_a_search():
    search = Search()
    interrupt(search.run)
    again = Search()
    again.run(search.soups)
    assert search.objects == again.objects


def test_progress(capsys):
    simulation, seen = Simulation(**RESTLESS, engine="cpu"), []

    def look(generation):
        seen.append(generation)
        if len(set(seen)) == 3:
            simulation.advance(1)

    # The first call of `look` may come before any step, and several may see one generation if the machine is slow.
    with pytest.raises(RuntimeError, match="its own progress function"):
        simulation.advance(10**12, progress=look)
    assert seen == sorted(seen)
    assert seen[-1] <= simulation.generation
    simulation.advance(100, progress=True)
    assert "100/100" in capsys.readouterr().err


@pytest.mark.parametrize("engine", ["gpu", "cpu"])
def test_threads(engine):
    shared = Simulation(soup(), engine=engine)

    def run(seed):
        own = Simulation(soup(seed=seed), engine=engine)
        for simulation in (own, shared) * 5:
            simulation.advance(2)
        return same(own, life(soup(seed=seed), 10))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(run, range(8)))
    assert same(shared, life(soup(), 80))


def test_a_fork_refuses_the_gpu_and_runs_the_rest():
    outcome = script("""
        options = {"size": 2048, "soup": 0.5}
        on_gpu, on_cpu = (gigalife.Simulation(**options, engine=engine) for engine in ("gpu", "cpu"))
        on_gpu.advance(30), on_cpu.advance(30)
        if os.fork() == 0:
            new = lambda: gigalife.Simulation(**options, engine="gpu")
            for call in (on_gpu.advance, on_gpu.to_numpy, on_gpu.copy, lambda: on_gpu.refill(soup=0.1), new):
                try:
                    call()
                except gigalife.DeviceError as error:
                    print("after a fork" in str(error))
            on_cpu.advance(30)
            print(gigalife.Simulation(**options).engine, on_cpu.digest, flush=True)
            del on_gpu
            os._exit(0)
        else:
            assert os.wait()[1] == 0
            on_gpu.advance(30)
            print("cpu", on_gpu.digest)
    """)
    assert (outcome.returncode, outcome.stderr) == (0, "")
    *refusals, child, parent = outcome.stdout.splitlines()
    assert refusals == ["True"] * 5
    assert child == parent


def test_a_forked_pool_takes_a_gpu_simulation_to_the_cpu():
    outcome = script("""
        import multiprocessing
        def work(life):
            return life.engine, life.digest
        life = gigalife.Simulation(size=64, soup=0.4, engine="gpu")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.map(work, [life]) == [("cpu", life.digest)]
    """)
    assert (outcome.returncode, outcome.stderr) == (0, "")


def test_python_can_end_while_a_thread_steps():
    outcome = script("""
        import threading, time
        life = gigalife.Simulation(size=300, soup=0.5, rule="B34/S34", engine="gpu")
        threading.Thread(target=life.advance, args=[10**12], daemon=True).start()
        time.sleep(0.5)
    """)
    assert (outcome.returncode, outcome.stderr) == (0, "")


def test_the_program_saves_at_ctrl_c(tmp_path):
    command = [Path(sys.executable).with_name("gigalife"), "run", "--size=300", "--rule=B34/S34", "--engine=cpu"]
    command += ["-g", "1e12", "--every=1000", "--json", "--checkpoint", tmp_path / "saved"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        last = json.loads(run.communicate(timeout=DEADLINE)[0].splitlines()[-1])
    assert run.returncode == 130
    assert Simulation(tmp_path / "saved").digest == last["digest"]


def test_the_program_says_how_to_get_mpi():
    command = [Path(sys.executable).with_name("gigalife"), "run", "--size=99", "--mpi"]
    job = os.environ | {"PMI_SIZE": "2"}
    first, second = (
        subprocess.run(command, env=job | {"PMI_RANK": rank}, capture_output=True, text=True, check=False)
        for rank in "01"
    )
    assert first.returncode == 2
    assert "--features mpi" in first.stderr
    assert second.stdout + second.stderr == ""


def test_show(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    simulation = Simulation("gosper-gun")
    with pytest.raises(DeviceError, match="display"):
        simulation.show()
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", ":" + server.stdout.readline().strip())
        try:
            with ThreadPoolExecutor() as pool:
                shown = pool.submit(simulation.show, paused=True)
                search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "gigalife"]
                window = subprocess.check_output(search, text=True, timeout=DEADLINE).strip()
                deadline = time.monotonic() + DEADLINE
                while not shown.done() and time.monotonic() < deadline:
                    subprocess.run(["xdotool", "windowfocus", window, "key", "ctrl+q"], check=False)
                    time.sleep(0.3)
                server.terminate()
                assert shown.result() is None
        finally:
            server.terminate()


def test_the_example(tmp_path):
    example = Path(__file__).parents[2] / "examples/ash_density.py"
    command = [sys.executable, example, "--side=256", "--soups=1", "--output", tmp_path / "ash.png"]
    table = subprocess.check_output(command, text=True, timeout=DEADLINE)
    ash = dict(map(float, line.split()) for line in table.splitlines())
    # The published density of ash is 0.0287, and a nearly full grid dies at once.
    assert ash[0.5] == pytest.approx(0.0287, abs=0.004)
    assert ash[0.95] == 0
    assert (tmp_path / "ash.png").stat().st_size > 0
