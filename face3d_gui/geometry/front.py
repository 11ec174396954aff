"""A mesh or a cloud as the grid that a scanner in front of the face would have made."""

import numpy as np

from face3d_gui.arrays import Floats, Ints
from face3d_gui.geometry.cloud import spacing_between
from face3d_gui.geometry.raster import draw
from face3d_gui.geometry.window import MEASURED_RADIUS

DEEPEST = -125.0  # mm behind the nose. Further back is the inside of the head, seen through holes.


def front_view(
    points: Floats, triangles: Ints | None, reach: float, finest: float
) -> tuple[Floats, float]:
    """From points in the face's frame: the grid, and the spacing of those around the nose."""
    away = np.linalg.norm(points, axis=1)
    central = points[away < MEASURED_RADIUS]
    if triangles is not None and len(triangles):
        central = np.unique(central, axis=0)  # STL repeats each corner.
    spacing = spacing_between(central, 2 * MEASURED_RADIUS) if len(central) else reach
    if triangles is None or not len(triangles):
        return _binned(points[away < reach], reach, max(finest, 1.25 * spacing)), spacing
    x = np.arange(-reach, reach, finest, dtype=np.float32)
    depth, _ = draw(points, triangles, np.ones(len(triangles), np.float32), x, -x)
    grid = np.dstack([*np.meshgrid(x, -x), depth])
    grid[~(depth > DEEPEST)] = np.nan
    return grid, spacing


def _binned(points: Floats, reach: float, cell: float) -> Floats:
    """The mean of the front layer of points in each cell."""
    side = int(2 * reach / cell) + 1
    columns, rows = ((points[:, :2] * (1, -1) + reach) / cell).astype(int).T
    cells = rows * side + columns
    front = np.full(side * side, -np.inf, np.float32)
    np.maximum.at(front, cells, points[:, 2])
    kept = points[:, 2] > front[cells] - 4 * cell - 4
    counts = np.bincount(cells[kept], minlength=side * side)
    sums = [np.bincount(cells[kept], values, side * side) for values in points[kept].T]
    means = np.column_stack(sums) / np.where(counts, counts, np.nan)[:, None]
    return means.reshape(side, side, 3).astype(np.float32)
