"""Flow, grains, reaction-diffusion, tumour angiogenesis and geometry, on a GPU or a CPU.

    import dynascope as ds

    run = ds.Run("reaction/gray-scott", parameters={"resolution": 256})
    run.advance(1000)
    v = run.fields["v"]

`presets()` lists what there is to start from, and `describe(preset)` or `help(dynascope.keys)` the keys.
"""

from dynascope._arrays import CudaArray, HostArray
from dynascope._core import DivergedError, InputError, ResourceError, TooLargeError
from dynascope._core import version as __version__
from dynascope._functions import (
    ConvexHull,
    Delaunay,
    Permeability,
    Registration,
    Voronoi,
    convex_hull,
    delaunay,
    label,
    permeability,
    reconstruct,
    register,
    voronoi,
)
from dynascope._inputs import Frames, Mesh, Network, Points, Volume
from dynascope._results import Shape, Table
from dynascope._run import Run, SimulationWarning
from dynascope._scene import Parameter, Scene, default_backend, describe, presets
from dynascope._studies import Fit, Range, converge, fit, sweep, validate

__all__ = [
    "ConvexHull",
    "CudaArray",
    "Delaunay",
    "DivergedError",
    "Fit",
    "Frames",
    "HostArray",
    "InputError",
    "Mesh",
    "Network",
    "Parameter",
    "Permeability",
    "Points",
    "Range",
    "Registration",
    "ResourceError",
    "Run",
    "Scene",
    "Shape",
    "SimulationWarning",
    "Table",
    "TooLargeError",
    "Volume",
    "Voronoi",
    "__version__",
    "converge",
    "convex_hull",
    "default_backend",
    "delaunay",
    "describe",
    "fit",
    "label",
    "permeability",
    "presets",
    "reconstruct",
    "register",
    "sweep",
    "validate",
    "voronoi",
]


def __getattr__(name: str) -> object:
    # It is long, and few scripts need it.
    if name == "keys":
        import importlib

        return importlib.import_module("dynascope.keys")
    raise AttributeError(f"module 'dynascope' has no attribute {name!r}")
