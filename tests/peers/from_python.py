"""The cases of `dynascope bench python`, as a Python user meets them. Prints a name, a value and a unit on each line.

Usage: from_python.py BACKEND CASE [ARGUMENT...]
"""

import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy

import dynascope as ds
from dynascope._program import program

BACKEND = sys.argv[1]
GRAY_SCOTT = """du/dt = Du*lap(u) - u*v^2 + F*(1 - u)
dv/dt = Dv*lap(v) + u*v^2 - (F + k)*v
v(0) = 0.25*(noise(x/8, y/8, z/8) < 0.3) + 0.01*noise()
u(0) = 1 - 2*v
F = 0.037; k = 0.06; Du = 0.12; Dv = 0.06"""


def report(name: str, value: float, unit: str) -> None:
    print(name, value, unit, sep="\t")


def seconds_for(work: Callable[[], object], times: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - start) / times


def median_seconds(work: Callable[[], object], times: int = 1, samples: int = 7) -> float:
    work()
    return statistics.median(seconds_for(work, times) for _ in range(samples))


def optional(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        print(f"{module} is skipped: it is not installed.", file=sys.stderr)
        return None


def gray_scott_run(side: int) -> ds.Run:
    keys = {"equations": GRAY_SCOTT, "resolution": side, "size": [side] * 3, "time_step": 1}
    return ds.Run("reaction", keys, backend=BACKEND).advance(400)


def short_calls(preset: str) -> None:
    """The same steps both ways, in turns. The command line's time is that of its stepping alone."""
    trial = ds.Run(preset, backend=BACKEND)
    start = time.perf_counter()
    while time.perf_counter() - start < 2:
        trial.advance(max(trial.steps // 10, 1))
    calls = 200
    each = max(trial.steps // calls, 1)
    calls = trial.steps // each
    del trial

    def from_python() -> float:
        run = ds.Run(preset, backend=BACKEND)
        return calls * seconds_for(lambda: run.advance(each), calls)

    def from_command_line() -> float:
        with tempfile.TemporaryDirectory() as folder:
            words = ["run", preset, "--steps", str(calls * each), "--backend", BACKEND, "--out", folder]
            subprocess.run([program(), *words], check=True, capture_output=True)
            return float(json.loads((Path(folder) / "summary.json").read_text())["seconds"])

    pairs = [(from_command_line(), from_python()) for _ in range(5)]
    report("a call", 1e3 * statistics.median(ours for _, ours in pairs) / calls, "ms")
    report("share of the command line's rate", 100 * statistics.median(other / ours for other, ours in pairs), "%")


def overhead() -> None:
    run = gray_scott_run(32)
    report("advance(1) and a metric at 32²", 1e6 * median_seconds(lambda: run.advance(1).metrics["v_mean"], 1000), "µs")
    # A species is the solver's own state, so there is nothing to compute.
    library = optional("cupy") if BACKEND == "cuda" else numpy
    if library:
        seconds = median_seconds(lambda: library.from_dlpack(run.fields["v"]), 1000)
        report(f"a field to {library.__name__}", 1e6 * seconds, "µs")


def importing() -> None:
    code = "import time; start = time.perf_counter(); import dynascope; print(time.perf_counter() - start)"
    times = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(7)]
    report("with NumPy", statistics.median(times), "s")


def gray_scott(side: str) -> None:
    run = gray_scott_run(int(side))
    seconds = median_seconds(lambda: run.advance(100).fields["v"], 10)
    report("a field read every 100 steps", 100 * int(side) ** 2 / seconds / 1e9, "G updates/s")


def delaunay(count: str) -> None:
    points = numpy.random.default_rng(1).random((int(count), 2))
    ours = median_seconds(lambda: ds.delaunay(points, backend=BACKEND).simplices, samples=3)
    report("NumPy to NumPy", ours, "s")
    if scipy := optional("scipy.spatial"):
        other = seconds_for(lambda: scipy.Delaunay(points).simplices)
        report("SciPy", other, "s")
        report("over SciPy", other / ours, "times")


def delaunay_on_gpu(count: str) -> None:
    if not (cupy := optional("cupy")):
        return
    points = cupy.asarray(numpy.random.default_rng(1).random((int(count), 2)))
    ours = median_seconds(lambda: ds.delaunay(points).simplices, samples=3)
    report("CuPy to CuPy", ours, "s")
    if peer := optional("cupyx.scipy.spatial"):
        other = median_seconds(lambda: (peer.Delaunay(points).simplices, cupy.cuda.Device().synchronize()), samples=3)
        report("CuPy's own", other, "s")
        report("over CuPy's own", other / ours, "times")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ds.SimulationWarning)
    globals()[sys.argv[2]](*sys.argv[3:])
