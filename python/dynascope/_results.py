"""Tables and shapes, and their forms in pandas and VTK."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from dynascope import _core
from dynascope._arrays import Array, wrapped


def refuse_name(name: object, known: Iterable[str]) -> NoReturn:
    names = list(known)
    near = difflib.get_close_matches(str(name), names, 3)
    raise KeyError(f"{name!r} is not among these. {'Did you mean' if near else 'They are'}: {', '.join(near or names)}")


class Metrics(dict[str, float]):
    """Numbers by name. One that does not apply now is NaN."""

    def __missing__(self, name: str) -> NoReturn:
        refuse_name(name, self)


class Table(dict[str, NDArray[Any]]):
    """Columns by name, each a NumPy array. `units` has the units that are known."""

    def __init__(self, columns: Mapping[str, NDArray[Any]], units: Mapping[str, str] | None = None) -> None:
        super().__init__(columns)
        self.units = dict(units or {})

    @classmethod
    def _of_rows(cls, quantities: Sequence[Mapping[str, Any]], rows: Sequence[Sequence[float]]) -> "Table":
        cells = np.array(rows, np.float64).reshape(len(rows), len(quantities))
        columns = {each["name"]: cells[:, i] for i, each in enumerate(quantities)}
        if "step" in columns:
            columns["step"] = columns["step"].astype(np.int64)
        return cls(columns, {each["name"]: each["unit"] for each in quantities})

    def __missing__(self, name: str) -> NoReturn:
        refuse_name(name, self)

    def to_pandas(self) -> Any:
        """A DataFrame, with the units in its `attrs`."""
        import pandas

        frame = pandas.DataFrame(dict(self), copy=False)
        frame.attrs["units"] = self.units
        return frame

    def __repr__(self) -> str:
        rows = max(map(len, self.values()), default=0)
        return f"<Table of {rows} rows: {', '.join(self)}>"


class Shape(dict[str, Array]):
    """A mesh, a set of particles or a network: arrays by name, which are also its attributes.

    It has `points`, and `lines` and `triangles` if there are any. A network has `segments` and `balls` instead: each is
    x, y and z from `origin`, and a radius. `on` says what each further array has a value for, and `units` its unit.
    """

    def __init__(self, arrays: Sequence[tuple[Mapping[str, Any], _core.Array]], origin: Sequence[float]) -> None:
        super().__init__((each["name"], wrapped(array)) for each, array in arrays)
        self.units: dict[str, str] = {each["name"]: each["unit"] for each, _ in arrays}
        self.on: dict[str, str] = {each["name"]: each["on"] for each, _ in arrays}
        self.origin = tuple(origin)

    def __missing__(self, name: str) -> NoReturn:
        refuse_name(name, self)

    def __getattr__(self, name: str) -> Array:
        if name not in self:
            raise AttributeError(f"this shape has no {name!r}, but {', '.join(self)}")
        return self[name]

    def to_vtk(self) -> Any:
        """A vtkPolyData, which `pyvista.wrap` also takes."""
        from vtkmodules.util.numpy_support import numpy_to_vtk
        from vtkmodules.vtkCommonCore import vtkPoints
        from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData

        arrays = {name: np.asarray(array) for name, array in self.items()}
        if "balls" in arrays:
            balls = arrays.pop("balls")
            arrays |= {"points": balls[:, :3] + np.array(self.origin), "lines": arrays.pop("segments")}
            arrays["radius"] = balls[:, 3]
        data, points = vtkPolyData(), vtkPoints()
        points.SetData(numpy_to_vtk(arrays["points"], deep=True))
        data.SetPoints(points)
        cells: dict[str, Any] = {kind: arrays.pop(kind) for kind in ("lines", "triangles") if kind in arrays}
        cells = cells or {"points": np.arange(len(arrays["points"])).reshape(-1, 1)}
        del arrays["points"]
        for kind, corners in cells.items():
            listed = vtkCellArray()
            listed.SetData(corners.shape[1], numpy_to_vtk(corners.astype(np.int64).ravel(), deep=True))
            {"points": data.SetVerts, "lines": data.SetLines, "triangles": data.SetPolys}[kind](listed)
        for name, values in arrays.items():
            on = self.on.get(name, "points")
            if on != "points":
                # VTK has one list for all cells, lines first.
                blank = np.nan if values.dtype.kind == "f" else -1
                parts = [values if kind == on else np.full(len(cells[kind]), blank, values.dtype) for kind in cells]
                values = np.concatenate(parts)
            column = numpy_to_vtk(values, deep=True)
            column.SetName(name)
            (data.GetPointData() if on == "points" else data.GetCellData()).AddArray(column)
        return data

    def __repr__(self) -> str:
        return f"<Shape: {', '.join(f'{name} {array.shape}' for name, array in self.items())}>"
