"""Arrays in place of input files, and values as the command line has them."""

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from dynascope import _core
from dynascope._arrays import as_grid, borrowed, is_on_gpu, on_host

Path = str | os.PathLike[str]
Assignment = tuple[str, str, _core.Input | None]


class ArrayInput:
    """A copy of some arrays, which a scene takes as its input or as an object's file. Saving the scene writes it."""

    _input: _core.Input


class Points(ArrayInput):
    """Points of shape (n, 2) or (n, 3), for geometry and the neural gas."""

    def __init__(self, points: Any) -> None:
        self._input = _core.points_input(borrowed(points, "points"))


class Frames(ArrayInput):
    """A sequence of clouds of points, for the neural gas."""

    def __init__(self, clouds: Iterable[Any]) -> None:
        self._input = _core.frames_input([borrowed(cloud, "points") for cloud in clouds])


class Mesh(ArrayInput):
    """A surface: points of shape (n, 3), and triangles of shape (m, 3) that name their rows."""

    def __init__(self, points: Any, triangles: Any) -> None:
        self._input = _core.mesh_input(borrowed(points, "points"), borrowed(triangles, "triangles"))


class Volume(ArrayInput):
    """A scan with the axes z, y, x or y, x. `voxel_size` is in metres: one number, or one for each of x, y and z."""

    def __init__(self, voxels: Any, voxel_size: float | Sequence[float] | None = None) -> None:
        if isinstance(voxel_size, str) or np.asarray(voxel_size).shape not in ((), (3,)):
            raise _core.InputError("voxel_size is expected to be a number of metres, or one for each of x, y and z.")
        voxels = as_grid(voxels)
        spacing = None if voxel_size is None else [float(size) for size in np.broadcast_to(voxel_size, 3)]
        # In order, integers keep their size.
        array = borrowed(voxels, "voxels") if is_on_gpu(voxels) else np.asarray(on_host(voxels, "voxels"), order="C")
        self._input = _core.volume_input(array, spacing)


class Network(ArrayInput):
    """Blood vessels: points of shape (n, 3) in µm, segments of shape (m, 2), and their radii in µm.

    `pressures` gives the inlets and the outlets, as {point: mmHg}.
    """

    def __init__(self, points: Any, segments: Any, radii: Any, pressures: Mapping[int, float] | None = None) -> None:
        if not isinstance(pressures, Mapping | None):
            raise TypeError("pressures is expected to be a mapping, as {point: mmHg}")
        arrays = borrowed(points, "points"), borrowed(segments, "segments"), borrowed(radii, "radii")
        self._input = _core.network_input(*arrays, list((pressures or {}).items()))


def text_of(value: Any, key: str, depth: int = 0) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    if depth < 3 and hasattr(value, "tolist"):
        return text_of(value.tolist(), key, depth + 1)
    if depth < 3 and isinstance(value, list | tuple):
        return f"[{', '.join(text_of(item, key, depth + 1) for item in value)}]"
    raise TypeError(f"{key} is a {type(value).__name__}, where a number, a text, a flag or a list of those is expected")


def assignment(key: str, value: object) -> Assignment:
    if not isinstance(key, str):
        raise TypeError(f"a key is expected to be a text, not {key!r}")
    return (key, "", value._input) if isinstance(value, ArrayInput) else (key, text_of(value, key), None)


def assignments(values: Mapping[str, object] | None, prefix: str = "") -> list[Assignment]:
    """Mappings may nest, so that {"body": {"pitch": 4}} is "body.pitch"."""
    if values is not None and not isinstance(values, Mapping):
        raise TypeError(f"a mapping of keys to values is expected, not a {type(values).__name__}")
    flat = []
    for key, value in (values or {}).items():
        if isinstance(value, Mapping):
            flat += assignments(value, f"{prefix}{key}.")
        else:
            flat.append(assignment(f"{prefix}{key}", value))
    return flat
