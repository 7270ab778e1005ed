"""Fits a population's growth rate and diffusivity to noisy profiles, with SciPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

import dynascope as ds

SCENE = ds.Scene(
    "reaction",
    {
        "equations": "du/dt = D*lap(u) + r*u*(1 - u)\nu(0) = 0.3*exp(-(x - 20)^2)\nr = 1\nD = 1",
        "dimensions": 1,
        "size": [40, 40, 40],
        "resolution": 200,
        # Finite differences of the result need its last digits.
        "precision": "fp64",
        "scheme": "rk4",
        "time_step": 0.005,
    },
)


def profiles(rate: float, diffusivity: float) -> NDArray[Any]:
    run = ds.Run(SCENE, {"r": rate, "D": diffusivity})
    return np.array([run.advance(until=time).fields["u"] for time in (2, 4, 6)])


def main() -> None:
    # Put your own measurements here.
    measured = profiles(0.8, 0.5) + np.random.default_rng(1).normal(0, 0.02, (3, 200))
    found = least_squares(lambda values: (profiles(*values) - measured).ravel(), [1.5, 1.0], bounds=(0.05, 2.5))
    print(f"r = {found.x[0]:.3f}, D = {found.x[1]:.3f}")


if __name__ == "__main__":
    main()
