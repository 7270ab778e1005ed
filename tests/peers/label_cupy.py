#!/usr/bin/env python3
"""CuPy's connected components. It fails unless it finds COUNT.

Usage: MASK SIDE COUNT, with a byte for each cell of a cube.
"""

import statistics
import sys
import time

try:
    import cupy
    import numpy
    from cupyx.scipy import ndimage
except ImportError:
    sys.exit("CuPy is not installed")


def seconds_for(mask: cupy.ndarray, expected: int) -> float:
    start = time.perf_counter()
    _, count = ndimage.label(mask)
    cupy.cuda.Device().synchronize()
    if count != expected:
        sys.exit(f"CuPy finds {count} components, not {expected}")
    return time.perf_counter() - start


def main() -> None:
    mask = cupy.asarray(numpy.fromfile(sys.argv[1], numpy.bool_).reshape([int(sys.argv[2])] * 3))
    print(statistics.median(seconds_for(mask, int(sys.argv[3])) for _ in range(11)))


if __name__ == "__main__":
    main()
