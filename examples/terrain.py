"""Turns a NumPy array of heights into a surface with contours, and writes terrain.ply and terrain.png."""

import numpy as np

import dynascope as ds

CELL = 5.0  # metres


def main() -> None:
    # Put your own grid here. NaN marks where nothing was measured.
    y, x = np.mgrid[:200, :300] * CELL
    heights = 400 + 120 * np.exp(-((x - 600) ** 2 + (y - 500) ** 2) / 300**2) + 15 * np.sin(x / 70) * np.cos(y / 90)
    heights[90:110, 200:230] = np.nan

    points = np.stack([x, y, heights], axis=-1)[np.isfinite(heights)]
    run = ds.Run("geometry/terrain", {"contour_interval": 10}, input=ds.Points(points)).advance()
    run.export("terrain.ply")
    run.save_picture("terrain.png", (960, 540))
    print(f"{len(run.outputs['mesh'].triangles)} triangles. The area in plan = {run.metrics['area']:.0f}")


if __name__ == "__main__":
    main()
