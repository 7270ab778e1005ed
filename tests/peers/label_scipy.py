#!/usr/bin/env python3
"""SciPy's connected components.

Usage: MASK X Y Z CONNECTIVITY LABELS, with a byte for each cell in, and 32 bits out.
"""

import os
import sys

try:
    import numpy
    from scipy import ndimage
except ImportError:
    # Debian's package is for its own Python, which need not be the first on the path.
    if sys.executable != "/usr/bin/python3" and os.path.exists("/usr/bin/python3"):
        os.execv("/usr/bin/python3", ["/usr/bin/python3", *sys.argv])
    sys.exit("SciPy is not installed")


def main() -> None:
    x, y, z, connectivity = map(int, sys.argv[2:6])
    mask = numpy.fromfile(sys.argv[1], numpy.bool_).reshape(z, y, x)
    labels, count = ndimage.label(mask, ndimage.generate_binary_structure(3, connectivity))
    labels.astype(numpy.int32).tofile(sys.argv[6])
    print(count)


if __name__ == "__main__":
    main()
