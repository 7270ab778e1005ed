"""Runs: scenes in progress."""

import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from dynascope import _core
from dynascope._arrays import Array, as_grid, borrowed, on_host, wrapped
from dynascope._inputs import ArrayInput, Path, assignment, assignments, text_of
from dynascope._interrupts import interruptibly
from dynascope._progress import Progress
from dynascope._results import Metrics, Shape, Table, refuse_name
from dynascope._scene import MAX_COUNT, ReadOnly, Scene, whole_number

if TYPE_CHECKING:
    import subprocess

    from dynascope.keys import Preset

_GRIDS = ("field", "space_time")


class SimulationWarning(UserWarning):
    """Something that may make a result wrong, such as a grid that is too coarse or a key that has no effect."""


class Outputs(Mapping[str, Any]):
    """A run's outputs by name. Each is worked out when it is asked for, and is then the caller's own."""

    def __init__(self, run: _core.Run, only_fields: bool) -> None:
        self._run = run
        self._only_fields = only_fields

    def _kinds(self) -> dict[str, str]:
        return {each["name"]: kind for kind, each in self._run.outputs() if kind in _GRIDS or not self._only_fields}

    def __getitem__(self, name: str) -> Any:
        if self._only_fields and isinstance(name, str):
            try:
                return wrapped(self._run.read(name))
            except _core.InputError:
                pass
        if name not in self._kinds():
            refuse_name(name, self)
        arrays, origin, _, _ = self._run.output(name)
        return wrapped(arrays[0][1]) if self._kinds()[name] in _GRIDS else Shape(arrays, origin)

    def __setitem__(self, name: str, values: object) -> NoReturn:
        raise TypeError("outputs are only for reading. Use run.write(name, array)")

    def __contains__(self, name: object) -> bool:
        return name in self._kinds()

    def __iter__(self) -> Iterator[str]:
        return iter(self._kinds())

    def __len__(self) -> int:
        return len(self._kinds())

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)

    def __repr__(self) -> str:
        return f"<Outputs: {', '.join(self)}>"


class Run:
    """A scene in progress. Every change is recorded, so the saved scene repeats the run bit for bit.

    `source`, `parameters`, `objects`, `input` and `seed` are as a Scene takes them. A checkpoint goes on from its step,
    and `parameters` are then live edits. `backend` is "auto", "cuda" or "cpu". `threads` is for the CPU, and 0 takes
    every core. `every` is the number of steps between the rows of `series`.

    Attributes:
        fields: The grids by name, with the axes z, y, x, less any leading ones of one point. Vectors have a last axis.
        outputs: Those, and each mesh, set of particles and network as a Shape.
    """

    def __init__(
        self,
        source: "Preset | Path | Scene",
        parameters: Mapping[str, object] | None = None,
        *,
        backend: str = "auto",
        objects: Mapping[str, Mapping[str, object]] | None = None,
        input: Path | ArrayInput | None = None,
        seed: int | None = None,
        threads: int = 0,
        every: int = 0,
    ) -> None:
        options = backend, whole_number(threads, "threads", 0, 1024), whole_number(every, "every", 0, MAX_COUNT)
        if isinstance(source, str | os.PathLike) and _core.is_checkpoint(source):
            if input is not None or seed is not None or objects:
                raise _core.InputError("input, seed and objects cannot change a checkpoint. Start from its Scene.")
            self._take(interruptibly(lambda _: _core.resume(source, *options)))
            for change in assignments(parameters):
                self._run.set(change, [])
        else:
            scene = Scene(source, parameters, objects=objects, input=input, seed=seed)._scene
            self._take(interruptibly(lambda _: _core.start(scene, *options)))
            self._warn(scene.warnings())
        self._warn(self._run.warnings())

    def _take(self, run: _core.Run) -> None:
        self._run = run
        self._warned: set[str] = set()
        self.fields: Mapping[str, Array] = Outputs(run, only_fields=True)
        self.outputs: Mapping[str, Any] = Outputs(run, only_fields=False)

    def _warn(self, sentences: Iterable[str]) -> None:
        for sentence in sentences:
            if sentence not in self._warned:
                self._warned.add(sentence)
                warnings.warn(sentence, SimulationWarning, stacklevel=3)

    def advance(
        self,
        steps: int | None = None,
        *,
        until: float | str | None = None,
        finished: bool = False,
        progress: bool | None = None,
    ) -> "Run":
        """Takes so many more steps, or goes on until a time, or until the result is finished or steady.

        With none of those, it goes to the scene's end. Ctrl-C leaves the run whole, at the step that it had reached.
        Raises DivergedError if it diverges.
        """
        bar = Progress(progress)
        count = None if steps is None else whole_number(steps, "steps", 0, MAX_COUNT)
        try:
            was_long = self._run.advance(
                count, None if until is None else text_of(until, "until"), finished, bar.of_steps
            )
        finally:
            bar.close()
        if was_long or steps is None:
            self._warn(self._run.warnings())
        return self

    def set(self, key: str, value: object) -> None:
        """Changes a live key now."""
        self._run.set(assignment(key, value), [])

    def add_object(self, name: str, role: str, keys: Mapping[str, object] | None = None, **more: object) -> None:
        """Adds an object now, if its role allows that during a run."""
        self._run.set(assignment(f"{name}.role", role), assignments({**(keys or {}), **more}))

    def remove_object(self, name: str) -> None:
        if f"{name}.role" not in self.parameters:
            raise _core.InputError(f"there is no object {name!r}.")
        self.set(f"{name}.role", "none")

    @property
    def writable(self) -> dict[str, tuple[int, ...]]:
        """The names and shapes of the arrays that `write` takes now."""
        return self._run.writable()

    def write(self, name: str, values: Any) -> None:
        """Replaces a field, or the grains' "positions", "velocities" or applied "forces", with a copy of an array."""
        self._run.write(name, borrowed(as_grid(values), name))

    def read(self, name: str) -> Array:
        """One of those arrays, as `write` takes it."""
        return wrapped(self._run.read(name))

    def paint(self, target: str, points: Any, *, radius: float, value: float = 1.0) -> None:
        """Draws a stroke through these points, as the window's brush does."""
        path = np.atleast_2d(on_host(points, "points"))
        if path.ndim != 2 or path.shape[1] > 3:
            raise _core.InputError(f"points has the shape {path.shape}, where (n, 1), (n, 2) or (n, 3) is expected.")
        self._run.paint(target, np.pad(path.astype(float), ((0, 0), (0, 3 - path.shape[1]))).tolist(), radius, value)

    def branch(self) -> "Run":
        """Another run with this state and this past, which goes its own way from here."""
        other = Run.__new__(Run)
        other._take(self._run.branch())
        other._warned = self._warned.copy()
        return other

    def __deepcopy__(self, memo: object = None) -> "Run":
        return self.branch()

    __copy__ = __deepcopy__

    def __getstate__(self) -> NoReturn:
        raise TypeError("a Run cannot be pickled. Pass its scene, or the path of its checkpoint")

    @property
    def steps(self) -> int:
        return self._run.clock()[0]

    @property
    def time(self) -> float:
        return self._run.clock()[1]

    @property
    def time_step(self) -> float:
        return self._run.clock()[2]

    @property
    def finished(self) -> bool:
        """Whether its result is finished, or its flow steady."""
        return self._run.clock()[3]

    @property
    def backend(self) -> str:
        return self._run.backend()

    @property
    def state_hash(self) -> str:
        return self._run.state_hash()

    @property
    def metrics(self) -> dict[str, float]:
        """The present values. Their units are in `series.units`."""
        return Metrics(self._run.metrics())

    @property
    def parameters(self) -> Mapping[str, Any]:
        """The present values."""
        return ReadOnly({row["key"]: row["value"] for row in self._run.parameters()}, "run.set(key, value)")

    @property
    def derived(self) -> dict[str, str]:
        """What follows from the parameters, such as the Reynolds number and the grid, in words."""
        return self._run.derived()

    @property
    def warnings(self) -> list[str]:
        return self._run.warnings()

    @property
    def scene(self) -> Scene:
        """A copy of its scene, with the edits so far."""
        return Scene._of(self._run.scene())

    def _over_time(self, columns: list[dict[str, Any]], rows: list[list[float]]) -> Table:
        return Table._of_rows(
            [{"name": "step", "unit": ""}, {"name": "time", "unit": self._run.units()[0]}, *columns], rows
        )

    @property
    def series(self) -> Table:
        """The metrics over time, up to the present step."""
        return self._over_time(*self._run.series())

    @property
    def probes(self) -> dict[str, Table]:
        """Each probe's values over time or, for one that gives a curve, its present curve."""
        return {
            name: Table._of_rows(axes, curve) if curve and not rows else self._over_time(columns, rows)
            for name, (columns, rows, axes, curve) in self._run.probes().items()
        }

    def coordinates(self, name: str) -> dict[str, NDArray[np.float64]]:
        """Where a field's points lie along each of its axes, in the order of those."""
        return self._on_grid(name)[1]

    def _on_grid(self, name: str) -> tuple[Array, dict[str, NDArray[np.float64]], dict[str, Any]]:
        grids = {each["name"]: (kind, each) for kind, each in self._run.outputs() if kind in _GRIDS}
        kind, quantity = grids[name] if name in grids else refuse_name(name, grids)
        arrays, origin, spacing, interval = self._run.output(name)
        values = wrapped(arrays[0][1])
        sizes = values.shape[:-1] if quantity["is_vector"] else values.shape
        axes = {"xyz"[i]: origin[i] + spacing * np.arange(sizes[-1 - i]) for i in reversed(range(len(sizes)))}
        if kind == "space_time":
            axes = {"t": interval * np.arange(sizes[0]), "x": axes["x"]}
        return values, axes, quantity

    def to_xarray(self, name: str | None = None) -> Any:
        """A field as a DataArray with coordinates and units or, with no name, all of them as a Dataset."""
        import xarray

        if name is None:
            names = [each["name"] for kind, each in self._run.outputs() if kind == "field"]
            return xarray.Dataset({each: self.to_xarray(each) for each in names})
        values, axes, quantity = self._on_grid(name)
        time_unit, length_unit = self._run.units()
        coordinates: dict[str, Any] = {
            axis: (axis, places, {"units": time_unit if axis == "t" else length_unit}) for axis, places in axes.items()
        }
        if quantity["is_vector"]:
            coordinates["component"] = ["x", "y", "z"]
        dimensions = list(coordinates)
        coordinates["time"] = ((), self.time, {"units": time_unit})
        notes = {"units": quantity["unit"], "long_name": name if quantity["is_vector"] else quantity["label"]}
        return xarray.DataArray(np.asarray(values), coordinates, dimensions, name, notes)

    def save(self, folder: Path, *, force: bool = False) -> None:
        """Writes the folder that `dynascope run` writes. Only with `force` does it replace another run's results."""
        self._run.save(folder, force)

    def checkpoint(self, path: Path) -> None:
        """Writes the whole state as HDF5. `Run(path)`, the command line and the window go on from it."""
        self._run.checkpoint(path)

    def export(self, path: Path) -> None:
        """Writes the meshes and networks, in the format that the name asks for."""
        self._warn(self._run.export(path))

    def picture(
        self, size: tuple[int, int] = (960, 540), view: Mapping[str, object] | None = None
    ) -> NDArray[np.uint8]:
        """Draws the present state, as rows of red, green and blue. `view` takes keys such as "view.azimuth"."""
        return np.frombuffer(self._draw(size, None, view), np.uint8).reshape(size[1], size[0], 3)

    def save_picture(
        self, path: Path, size: tuple[int, int] = (1920, 1080), view: Mapping[str, object] | None = None
    ) -> None:
        """The same, as a PNG that carries its scene."""
        if not os.fspath(path).lower().endswith(".png"):
            raise _core.InputError(f"{os.fspath(path)}: a picture's name must end in .png.")
        self._draw(size, path, view, carries_scene=True)

    def _draw(
        self, size: tuple[int, int], path: Path | None, view: Mapping[str, object] | None, carries_scene: bool = False
    ) -> bytes:
        if np.shape(size) != (2,):
            raise TypeError(f"size is {size!r}, where (width, height) is expected")
        keys = assignments(view)
        return interruptibly(lambda _: self._run.picture(f"{size[0]}x{size[1]}", path, keys, carries_scene))

    def _repr_png_(self) -> bytes | None:
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "picture.png")
            try:
                self._draw((800, 450), path, None)
            except _core.ResourceError as error:
                self._warn([f"There is no picture: {error}"])
                return None
            with open(path, "rb") as file:
                return file.read()

    def show(self) -> "subprocess.Popen[bytes]":
        """Opens the desktop app on a copy of this state, and returns its process."""
        from dynascope._program import open_window

        if not any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")):
            raise _core.ResourceError(
                "there is no display for a window. Use picture(), or open a checkpoint elsewhere."
            )
        folder = tempfile.mkdtemp(prefix="dynascope-")
        try:
            self.checkpoint(os.path.join(folder, "checkpoint.h5"))
        except BaseException:
            os.rmdir(folder)
            raise
        return open_window(os.path.join(folder, "checkpoint.h5"), self.backend)

    def __repr__(self) -> str:
        return f"<Run of {self._run.scene().title()!r} on {self.backend}: step {self.steps}, t = {self.time:.6g}>"
