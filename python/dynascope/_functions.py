"""Plain functions of arrays. Results are on the host for NumPy's arrays, and in the caller's library on the GPU."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dynascope import _core
from dynascope._arrays import borrowed, is_on_gpu, like, on_host
from dynascope._inputs import Frames, Points, Volume
from dynascope._interrupts import interruptibly
from dynascope._results import Shape
from dynascope._run import Run


def _as_array(given: Any, name: str = "points") -> Any:
    return given if is_on_gpu(given) else on_host(given, name)


def _solve(
    function: Callable[..., tuple[dict[str, _core.Array], dict[str, float]]], given: Any, name: str, *more: object
) -> tuple[dict[str, Any], dict[str, float]]:
    array = borrowed(given, name)
    is_brief = math.prod(np.shape(given)) < 100_000
    arrays, numbers = interruptibly(lambda check: function(array, *more, check), is_brief)
    return {key: like(given, each) for key, each in arrays.items()}, numbers


class Delaunay:
    """As in scipy.spatial. Triangles are anticlockwise, and of equal points the first is used.

    Attributes:
        points: Those that were given, and then any places where segments cross.
        simplices: The corners of each triangle.
    """

    def __init__(self, points: Any, simplices: Any, backend: str) -> None:
        self.points = points
        self.simplices = simplices
        self._backend = backend

    @functools.cached_property
    def neighbors(self) -> Any:
        """The triangle opposite each corner, or -1."""
        return _solve(_core.neighbours, self.simplices, "simplices", self._backend)[0]["neighbors"]

    def __repr__(self) -> str:
        return f"<Delaunay: {len(self.points)} points, {len(self.simplices)} triangles>"


class ConvexHull(NamedTuple):
    """As in scipy.spatial. In the plane, `vertices` go anticlockwise, `volume` is the area and `area` the perimeter."""

    points: Any
    simplices: Any
    vertices: Any
    equations: Any
    volume: float
    area: float


class Voronoi(NamedTuple):
    """As in scipy.spatial, with -1 for infinity. There is a vertex for each Delaunay triangle."""

    points: Any
    vertices: Any
    ridge_points: Any
    ridge_vertices: Any


class Registration(NamedTuple):
    """`source @ rotation.T + translation` lies on the target. `overlap` is the share of the target that matched."""

    rotation: NDArray[np.float64]
    translation: NDArray[np.float64]
    overlap: float

    def apply(self, points: Any) -> NDArray[np.float64]:
        moved: NDArray[np.float64] = on_host(points, "points") @ self.rotation.T + self.translation
        return moved


class Permeability(NamedTuple):
    """In m², or with no voxel size in voxel². `tensor` is NaN where it was not measured.

    `run` has the flow. A pickled copy has None there.
    """

    permeability: float
    tensor: NDArray[np.float64]
    porosity: float
    tortuosity: float
    run: Run | None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Permeability, self._replace(run=None)[:]

    def __float__(self) -> float:
        return self.permeability


def delaunay(points: Any, segments: Any = None, *, backend: str = "auto") -> Delaunay:
    """The exact Delaunay triangulation of (n, 2) points. `segments`, of shape (m, 2), are made edges of it."""
    points = _as_array(points)
    edges = None if segments is None else borrowed(segments, "segments")
    arrays, _ = _solve(_core.delaunay, points, "points", edges, backend)
    return Delaunay(arrays.get("points", points), arrays["simplices"], backend)


def convex_hull(points: Any, *, backend: str = "auto") -> ConvexHull:
    """The exact convex hull of (n, 2) or (n, 3) points. Its vertices are the strict corners."""
    points = _as_array(points)
    arrays, numbers = _solve(_core.convex_hull, points, "points", backend)
    return ConvexHull(points, **arrays, **numbers)


def voronoi(points: Any, *, backend: str = "auto") -> Voronoi:
    """The Voronoi diagram of (n, 2) points."""
    points = _as_array(points)
    return Voronoi(points, **_solve(_core.voronoi, points, "points", backend)[0])


def label(
    values: Any, threshold: float | None = None, *, diagonals: bool = False, backend: str = "auto"
) -> tuple[Any, int]:
    """Numbers the connected features of an array of 1 to 3 axes, as scipy.ndimage.label does, and counts them.

    A feature's cells are above `threshold` or, with none, not 0. With `diagonals`, touching at a corner joins them.
    """
    if np.asarray(threshold).ndim > 0:
        raise TypeError("threshold is expected to be one number. In place of SciPy's full structure, use diagonals")
    arrays, numbers = _solve(_core.label, _as_array(values, "values"), "values", threshold, diagonals, backend)
    return arrays["labels"], int(numbers["count"])


def reconstruct(
    points: Any, units: int | None = None, *, parameters: Mapping[str, object] | None = None, backend: str = "auto"
) -> Shape:
    """A mesh of so many vertices over a cloud of points, by the growing neural gas."""
    keys = {**({} if units is None else {"units": units}), **(parameters or {})}
    mesh: Shape = Run("neural-gas/cloud", keys, input=Points(points), backend=backend).advance().outputs["network"]
    return mesh


def register(
    source: Any, target: Any, *, parameters: Mapping[str, object] | None = None, backend: str = "auto"
) -> Registration:
    """The rigid motion that brings one (n, 3) cloud onto another, which it must overlap by about half."""
    clouds = [on_host(cloud, name) for cloud, name in ((target, "target"), (source, "source"))]
    for cloud, name in zip(clouds, ("target", "source"), strict=True):
        if cloud.ndim != 2 or cloud.shape[1] != 3 or len(cloud) < 3:
            raise _core.InputError(f"{name} has the shape {cloud.shape}, where (n, 3) is expected, with n at least 3.")
        if not np.isfinite(cloud).all():
            raise _core.InputError(f"{name} has NaN or infinity, where finite numbers are expected.")
    # The turn comes in single precision, which is too coarse about a distant origin.
    centre = clouds[0].mean(axis=0, dtype=np.float64)
    frames = Frames(cloud - centre for cloud in clouds)
    run = Run(
        "neural-gas/registration", {"surface": False, **(parameters or {})}, input=frames, backend=backend
    ).advance()
    path = run.outputs["trajectory"]
    quaternion = np.array([np.asarray(path[f"orientation_{part}"])[-1] for part in "wxyz"], np.float64)
    w, *axis = quaternion / np.linalg.norm(quaternion)
    cross = np.cross(np.eye(3), axis)
    rotation = np.eye(3) + 2 * w * cross + 2 * cross @ cross
    return Registration(rotation, np.asarray(path.points)[-1] + centre - rotation @ centre, run.metrics["overlap"])


def permeability(
    solid: Any,
    voxel_size: float | Sequence[float] | None = None,
    axis: str = "x",
    *,
    parameters: Mapping[str, object] | None = None,
    backend: str = "auto",
) -> Permeability:
    """The permeability of a scan with the axes z, y, x, whose pores are 0 or False. `axis` is x, y, z or all.

    The sample's sides are walls, as in a core holder. For a cell that repeats, and for the tensor's mixed terms, give
    parameters={"sides": "periodic"}.
    """
    keys = {"flow_axis": axis, **(parameters or {})}
    run = Run("fluid/porous", keys, input=Volume(solid, voxel_size), backend=backend).advance()
    metrics = run.metrics
    stem = "permeability" if "permeability_xx" in metrics else "permeability_voxels"
    tensor = np.array([[metrics[f"{stem}_{row}{column}"] for column in "xyz"] for row in "xyz"])
    return Permeability(metrics[stem], tensor, metrics["porosity"], metrics["tortuosity"], run)
