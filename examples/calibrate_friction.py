"""Finds the friction that gives a heap a measured angle of repose. With --quick, the heaps are smaller and fewer."""

import sys

import numpy as np

import dynascope as ds

MEASURED = 30.0  # degrees


def main() -> None:
    quick = "--quick" in sys.argv
    frictions = np.geomspace(0.1, 0.7, 3 if quick else 7)
    cases = ds.sweep(
        "granular/heap",
        {"grain.friction": frictions},
        parameters={"quality": "low" if quick else "standard"},
        seeds=1 if quick else 3,
    )
    angles = cases["repose_angle"].reshape(len(frictions), -1).mean(axis=1)
    for friction, angle in zip(frictions, angles, strict=True):
        print(f"friction {friction:.3f}: {angle:.1f}°")
    if not angles.min() <= MEASURED <= angles.max():
        sys.exit(f"No friction in this range gives {MEASURED}°. Change grain.rolling too.")
    # The angle rises with friction, and scatter must not make it seem to fall.
    found = np.exp(np.interp(MEASURED, np.maximum.accumulate(angles), np.log(frictions)))
    print(f"friction = {found:.3f}")


if __name__ == "__main__":
    main()
