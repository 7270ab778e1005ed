"""Scenes: all that fixes a run."""

import operator
import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from dynascope import _core
from dynascope._inputs import ArrayInput, Path, assignments, text_of
from dynascope._results import refuse_name

if TYPE_CHECKING:
    from dynascope.keys import Preset


class Parameter(NamedTuple):
    """A key, its present value, and what its simulation declares of it."""

    key: str
    value: Any
    default: Any
    label: str
    type: str
    unit: str
    allowed: str
    choices: list[str]
    live: bool
    varies_in_time: bool
    in_use: bool
    help: str


class Parameters(dict[str, Parameter]):
    """The parameters by their keys. It prints those that are in use."""

    def __repr__(self) -> str:
        return "\n".join(
            f"{each.key} = {each.value!r}\n    {each.label}: {each.allowed}. {each.help}"
            for each in self.values()
            if each.in_use
        )


def whole_number(value: Any, name: str, low: int, high: int) -> int:
    number = int(value) if isinstance(value, float) and value.is_integer() else value
    try:
        number = operator.index(number)
    except TypeError:
        raise TypeError(f"{name} is {value!r}, where a whole number is expected") from None
    if not low <= number <= high:
        raise _core.InputError(f"{name} is {number}, where {low} to {high:g} is expected.")
    return number


MAX_COUNT = 9 * 10**15


class Scene:
    """A simulation with its keys, objects and input, and where it ends.

    `source` is a preset, a scene file, an input file, or a simulation's name for a scene with none of a preset's
    choices. `parameters` takes every key that `--set` takes, and `objects` maps names to their keys, with `role` among
    them. A number may be a text with its unit, as in "5 mm".

        scene = Scene("fluid", objects={"ball": {"role": "wall", "shape": "sphere", "size": [0.1, 0.1, 0.1]}})
        scene["speed"] = 2
    """

    def __init__(
        self,
        source: "Preset | Path | Scene",
        parameters: Mapping[str, object] | None = None,
        *,
        objects: Mapping[str, Mapping[str, object]] | None = None,
        input: Path | ArrayInput | None = None,
        seed: int | None = None,
    ) -> None:
        if not isinstance(source, Scene | str | os.PathLike):
            raise TypeError(f"a preset's name, a path or a Scene is expected, not a {type(source).__name__}")
        self._scene: _core.Scene = source._scene.copy() if isinstance(source, Scene) else _core.load_scene(source)
        if seed is not None:
            self.seed = seed
        if input is not None:
            self.set_input(input)
        self._scene.set(assignments(objects) + assignments(parameters))

    @classmethod
    def _of(cls, own: _core.Scene) -> "Scene":
        scene = cls.__new__(cls)
        scene._scene = own
        return scene

    @property
    def simulation(self) -> str:
        return self._scene.simulation()

    @property
    def seed(self) -> int:
        return self._scene.seed()

    @seed.setter
    def seed(self, seed: int) -> None:
        self._scene.set_seed(whole_number(seed, "seed", 0, MAX_COUNT))

    @property
    def parameters(self) -> Mapping[str, Any]:
        """The values at the start."""
        return ReadOnly({row["key"]: row["value"] for row in self._scene.parameters()}, "scene[key] = value")

    @property
    def end(self) -> dict[str, Any]:
        """As `set_end` takes it."""
        steps, time, finished = self._scene.end()
        ends = {"steps": steps, "until": time, "finished": finished or None}
        return {name: value for name, value in ends.items() if value is not None}

    def __getitem__(self, key: str) -> Any:
        return self._scene.value(key)

    def __setitem__(self, key: str, value: object) -> None:
        self.update({key: value})

    def __iter__(self) -> Iterator[str]:
        return iter(self.parameters)

    def update(self, parameters: Mapping[str, object]) -> None:
        """Sets several keys. If one is refused, none is set."""
        self._scene.set(assignments(parameters))

    def add_object(self, name: str, role: str, keys: Mapping[str, object] | None = None, **more: object) -> None:
        """Adds an object, or changes one. Its `file` may be a path or a Mesh."""
        self.update({name: {"role": role, **(keys or {}), **more}})

    def remove_object(self, name: str) -> None:
        self[f"{name}.role"]
        self[f"{name}.role"] = "none"

    def set_input(self, given: Path | ArrayInput) -> None:
        """Gives the scene its main file: a path, or Points, Frames, a Mesh, a Volume or a Network."""
        if not isinstance(given, ArrayInput | str | os.PathLike):
            raise TypeError(
                f"input is a {type(given).__name__}, where a path, Points, Frames, a Mesh, a Volume or a Network "
                "is expected"
            )
        self._scene.set_input(given._input if isinstance(given, ArrayInput) else given)

    def set_end(self, steps: int | None = None, *, until: float | str | None = None, finished: bool = False) -> None:
        """Says where `Run.advance()` and a sweep's cases stop."""
        count = None if steps is None else whole_number(steps, "steps", 0, MAX_COUNT)
        self._scene.set_end(count, None if until is None else text_of(until, "until"), finished)

    def copy(self) -> "Scene":
        return Scene(self)

    __copy__ = copy

    def save(self, path: Path) -> None:
        """Writes a scene file, and beside it any arrays that the scene holds."""
        self._scene.save(path)

    def as_python(self) -> str:
        """A script that builds this scene and runs it."""
        return self._scene.script(0)

    def __getstate__(self) -> tuple[bytes, bytes, bytes]:
        return self._scene.pack()

    def __setstate__(self, state: tuple[bytes, bytes, bytes]) -> None:
        self._scene = _core.unpack_scene(*state)

    def __repr__(self) -> str:
        return f"<Scene {self._scene.title()!r}, of {self.simulation}>"


class ReadOnly(Mapping[str, Any]):
    """Values that say how to change them, where assigning to a copy would silently do nothing."""

    def __init__(self, values: dict[str, Any], remedy: str) -> None:
        self._values = values
        self._remedy = remedy

    def __getitem__(self, key: str) -> Any:
        return self._values[key] if key in self._values else refuse_name(key, self._values)

    def __setitem__(self, key: str, value: object) -> None:
        raise TypeError(f"these values are only for reading. Use {self._remedy}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


def presets() -> list[str]:
    """The presets' names, each as "simulation/name"."""
    return _core.presets()


def describe(source: "Preset | Path | Scene") -> Parameters:
    """Each key of a scene, with its value, unit, range and help."""
    return Parameters((row["key"], Parameter(**row)) for row in Scene(source)._scene.parameters())


def default_backend() -> str:
    """What "auto" chooses here: "cuda" or "cpu"."""
    return _core.backend_named("auto")
