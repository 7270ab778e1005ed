#!/usr/bin/env python3
"""Gray-Scott in py-pde, with a field read every 100 steps. Prints cell updates per second.

Usage: gray_scott_pde.py SIDE
"""

import statistics
import sys
import time

try:
    import numpy
    import pde
except ImportError:
    sys.exit("py-pde is not installed")

STEPS = 100


def main() -> None:
    side = int(sys.argv[1])
    random = numpy.random.default_rng(1)
    grid = pde.UnitGrid([side, side], periodic=True)
    seeds = 0.25 * (random.random((side // 8, side // 8)) < 0.3)
    v = seeds.repeat(8, 0).repeat(8, 1) + 0.01 * random.random((side, side))
    state = pde.FieldCollection([pde.ScalarField(grid, 1 - 2 * v), pde.ScalarField(grid, v)])
    equations = pde.PDE(
        {"u": "0.12 * laplace(u) - u * v**2 + 0.037 * (1 - u)", "v": "0.06 * laplace(v) + u * v**2 - 0.097 * v"}
    )
    times = []

    def read(fields: pde.FieldCollection) -> None:
        if not numpy.isfinite(fields[1].data[0, 0]):
            sys.exit("the run diverged")
        times.append(time.perf_counter())

    equations.solve(state, t_range=8 * STEPS, dt=1.0, tracker=pde.CallbackTracker(read, STEPS), adaptive=False)
    # The first stretch includes compiling.
    print(STEPS * side**2 / statistics.median(numpy.diff(times)[1:]))


if __name__ == "__main__":
    main()
