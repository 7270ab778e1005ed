"""Lift and drag of a NACA section that is built from arrays, at several angles of attack.

It is meant for a GPU. With --quick it is a slow, small flow that a CPU solves in seconds.
"""

import sys

import numpy as np

import dynascope as ds


def naca(camber: float, crest: float, thickness: float, count: int = 80) -> ds.Mesh:
    """A four-digit section of chord 1 in the x-y plane, drawn out along z."""
    x = (1 - np.cos(np.linspace(0, np.pi, count))) / 2
    half = 5 * thickness * (0.2969 * x**0.5 - 0.126 * x - 0.3516 * x**2 + 0.2843 * x**3 - 0.1036 * x**4)
    middle = camber * (1 - ((x - crest) / np.where(x < crest, crest, 1 - crest)) ** 2)
    outline = np.concatenate([np.c_[x, middle + half][:0:-1], np.c_[x, middle - half][:-1]])
    n = len(outline)
    points = np.concatenate([np.c_[outline, np.full(n, z)] for z in (-0.5, 0.5)])
    this, following = np.arange(n), (np.arange(n) + 1) % n
    sides = [np.c_[this, following, following + n], np.c_[this, following + n, this + n]]
    return ds.Mesh(points, np.concatenate(sides))


def main() -> None:
    quick = "--quick" in sys.argv
    scene = ds.Scene("fluid", {"dimensions": 2, "speed": 15, "reynolds": 100 if quick else 1e6})
    scene.add_object("wing", "wall", file=naca(0.02, 0.4, 0.12), reference="plan")
    if quick:
        scene.update({"resolution": 400, "far_field": "off"})
        scene.set_end(until=0.5)
    print("angle    lift    drag")
    for angle in (0, 8) if quick else range(-2, 11, 2):
        scene["wing.pitch"] = angle
        metrics = ds.Run(scene).advance().metrics
        print(f"{angle:5} {metrics['mean_lift_coefficient']:7.3f} {metrics['mean_drag_coefficient']:7.4f}")


if __name__ == "__main__":
    main()
