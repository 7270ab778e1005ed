"""Sweeps, fits, grid studies and validation. The program `dynascope` runs them, so they resume as its own do."""

import contextlib
import csv
import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dynascope import _core
from dynascope._arrays import on_host
from dynascope._inputs import Path, text_of
from dynascope._results import Table
from dynascope._run import SimulationWarning
from dynascope._scene import Scene

if TYPE_CHECKING:
    from dynascope.keys import Preset

_TEXT_COLUMNS = ("status", "state_hash", "message", "metric", "parameter", "where")


class Range(NamedTuple):
    """From `low` to `high`: so many even values or, with no count, to be sampled or searched."""

    low: float | str
    high: float | str
    points: int | None = None
    log: bool = False


class Fit(NamedTuple):
    """The best values that were found, their misfit, their scene, and every case that was tried."""

    parameters: dict[str, float]
    misfit: float
    scene: Scene
    cases: Table


def _vary(key: str, values: Range | Iterable[Any]) -> str:
    if isinstance(values, Range):
        parts = [text_of(part, key) for part in values[:3] if part is not None] + ["log"] * values.log
        return f"--vary={key}={':'.join(parts)}"
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise TypeError(f"{key} varies over a {type(values).__name__}, where a list or a Range is expected")
    texts = [f'"{value}"' if isinstance(value, str) else text_of(value, key) for value in values]
    return f"--vary={key}={','.join(texts)}"


def _column(name: str, cells: list[str]) -> NDArray[Any]:
    if name not in _TEXT_COLUMNS:
        with contextlib.suppress(ValueError, OverflowError):
            if name in ("case", "seed", "steps") and all(cells):
                return np.array([int(cell) for cell in cells], np.int64)
            return np.array([float(cell or "nan") for cell in cells])
    return np.array(cells)


def _read_table(path: str) -> Table:
    with open(path, newline="", encoding="utf-8") as file:
        names, *rows = csv.reader(file)
    return Table({name: _column(name, [row[i] for row in rows]) for i, name in enumerate(names)})


def _call(arguments: list[str], progress: bool | None, depth: int) -> str:
    # Only now, since importing subprocess takes time that most scripts need not spend.
    from dynascope._program import call

    output, sentences = call(arguments, progress)
    for sentence in sentences:
        warnings.warn(sentence, SimulationWarning, stacklevel=depth)
    return output


@contextlib.contextmanager
def _study(
    command: str,
    source: "Preset | Path | Scene",
    parameters: Mapping[str, object] | None,
    arguments: list[str],
    out: Path | None,
    progress: bool | None,
    options: Mapping[str, object],
) -> Iterator[str]:
    """Gives the folder of its results."""
    scene = Scene(source, parameters)
    flags = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={text_of(value, name)}")
        for name, value in options.items()
        if value is not None and value is not False
    ]
    for sentence in scene._scene.warnings():
        warnings.warn(sentence, SimulationWarning, stacklevel=4)
    with tempfile.TemporaryDirectory(prefix="dynascope-") as scratch:
        folder = os.path.join(scratch, "results") if out is None else os.fspath(out)
        os.makedirs(folder, exist_ok=True)
        # On the results' disk, so that they can link to the scene's arrays.
        with tempfile.TemporaryDirectory(prefix="inputs-", dir=folder) as inputs:
            file = os.path.abspath(os.path.join(inputs, "scene.toml"))
            scene.save(file)
            _call([command, f"--out={folder}", *arguments, *flags, file], progress, 5)
        yield folder


def sweep(
    source: "Preset | Path | Scene",
    vary: Mapping[str, Range | Iterable[Any]] | None = None,
    *,
    parameters: Mapping[str, object] | None = None,
    out: Path | None = None,
    progress: bool | None = None,
    **options: object,
) -> Table:
    """Runs a scene for each combination of values, many at once, and returns a row for each case.

    `options` are those of `dynascope sweep`, such as steps, until, seeds, samples, jobs, backend and force. With `out`,
    the folder stays, and the same call goes on where an earlier one was stopped.

        sweep("reaction/gray-scott", {"F": [0.02, 0.03], "k": Range(0.05, 0.065, 4)}, until=2000)
    """
    factors = [_vary(key, values) for key, values in (vary or {}).items()]
    with _study("sweep", source, parameters, factors, out, progress, options) as folder:
        return _read_table(os.path.join(folder, "sweep.csv"))


def fit(
    source: "Preset | Path | Scene",
    vary: Mapping[str, Range | tuple[float, float]],
    targets: Mapping[str, Any],
    *,
    parameters: Mapping[str, object] | None = None,
    out: Path | None = None,
    progress: bool | None = None,
    **options: object,
) -> Fit:
    """Searches the ranges for the values that best meet the targets.

    A target is a metric's value at the end, a table's path, or a pair of arrays: times and values. `options` are as a
    sweep's, with population and generations.
    """
    if not targets:
        raise _core.InputError("a fit needs at least one target.")
    arguments = [_vary(key, Range(*ends)) for key, ends in vary.items()]
    with tempfile.TemporaryDirectory(prefix="dynascope-") as scratch:
        for i, (metric, target) in enumerate(targets.items()):
            if np.ndim(target) > 0:
                curve = on_host(target, metric)
                if curve.ndim != 2 or len(curve) != 2 or not np.isfinite(curve).all():
                    raise _core.InputError(
                        f"the target {metric} is expected to be two finite arrays: times and values."
                    )
                target = os.path.join(scratch, f"target-{i}.csv")
                np.savetxt(target, curve.T, "%.17g", ",", header=f"time,{metric}", comments="")
            arguments.append(f"--target={metric}={text_of(target, metric)}")
        with _study("sweep", source, parameters, arguments, out, progress, options) as folder:
            with open(os.path.join(folder, "fit.json"), encoding="utf-8") as file:
                found = json.load(file)
            best = Scene(source, {**(parameters or {}), **found["parameters"]})
            best.set_end(**Scene(os.path.join(folder, "best.toml")).end)
            return Fit(found["parameters"], found["misfit"], best, _read_table(os.path.join(folder, "sweep.csv")))


def converge(
    source: "Preset | Path | Scene",
    *,
    parameters: Mapping[str, object] | None = None,
    out: Path | None = None,
    progress: bool | None = None,
    **options: object,
) -> Table:
    """Runs a scene on three grids, and returns each metric's finest value, order, extrapolation and uncertainty."""
    with _study("converge", source, parameters, [], out, progress, options) as folder:
        table = os.path.join(folder, "convergence.csv")
        if not os.path.exists(table):
            raise _core.DivergedError("not all three grids gave a result.")
        return _read_table(table)


def validate(*names: str, full: bool = False, backend: str = "auto", progress: bool | None = None) -> Table:
    """Compares computed values with published ones. `names` are simulations or cases; with none, it takes all."""
    flags = ["--json", f"--backend={backend}", *["--full"] * full]
    rows = json.loads(_call(["validate", *flags, *(["--", *names] if names else [])], progress, 3))
    types = {"name": str, "value": float, "reference": float, "tolerance": float, "status": str}
    return Table({name: np.array([row[name] for row in rows], kind) for name, kind in types.items()})
