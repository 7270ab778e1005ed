#!/usr/bin/env python3
"""CuPy's Delaunay triangulation, from and to the GPU's memory. See geometry_peer.h for the usage and the input."""

import statistics
import sys
import time

try:
    import cupy
    import numpy
    from cupyx.scipy.spatial import Delaunay
except ImportError:
    sys.exit("CuPy is not installed")


def seconds_for(points: cupy.ndarray) -> float:
    start = time.perf_counter()
    Delaunay(points)
    cupy.cuda.Device().synchronize()
    return time.perf_counter() - start


def main() -> None:
    count = int(numpy.fromfile(sys.argv[2], numpy.int64, 1)[0])
    points = numpy.fromfile(sys.argv[2], numpy.float64, 3 * count, offset=16).reshape(count, 3)
    on_gpu = cupy.ascontiguousarray(cupy.asarray(points)[:, :2])
    seconds_for(on_gpu)  # compiles its kernels
    print(statistics.median(seconds_for(on_gpu) for _ in range(5)))


if __name__ == "__main__":
    main()
