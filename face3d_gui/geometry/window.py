"""The part of a grid that holds the face, and how it was sampled."""

import numpy as np

from face3d_gui.arrays import Floats
from face3d_gui.geometry.face import Sensor

SAMPLED_LINES = 60  # Rows or columns looked at to find a window.
MEASURED_RADIUS = 45.0  # mm around the nose: skin, whatever the hair.


def window_around(grid: Floats, centre: Floats, radius: float) -> Floats:
    return grid[window_slices(grid, centre, radius)]


def window_slices(grid: Floats, centre: Floats, radius: float) -> tuple[slice, slice]:
    """The rows and columns that have points within `radius`."""
    stride = max(1, min(grid.shape[:2]) // SAMPLED_LINES)
    sample = grid[::stride, ::stride]
    x, y, z = (sample[..., axis] - float(centre[axis]) for axis in range(3))
    rows, columns = np.nonzero(x * x + y * y + z * z < radius**2)
    if not len(rows):
        return slice(0), slice(0)
    return (
        slice(max(rows.min() - 1, 0) * stride, (rows.max() + 1) * stride + 1),
        slice(max(columns.min() - 1, 0) * stride, (columns.max() + 1) * stride + 1),
    )


def middle(values: Floats) -> float:
    """The median of those that aren't NaN, or 0."""
    known = np.sort(values[np.isfinite(values)])
    return float(known[len(known) // 2]) if len(known) else 0.0


def spacing_of(grid: Floats) -> float:
    """The usual distance between neighbours, across the line of sight."""
    stride = max(1, min(grid.shape[:2]) // 24)
    here = grid[:-1:stride, :-1:stride]
    right, below = grid[:-1:stride, 1::stride] - here, grid[1::stride, :-1:stride] - here
    areas = np.abs(right[..., 0] * below[..., 1] - right[..., 1] * below[..., 0])
    return float(np.sqrt(middle(areas)))


def sensor_of(window: Floats, nose: Floats, synthetic: bool) -> Sensor:
    patch = window_around(window, nose, MEASURED_RADIUS)
    if not spacing_of(patch):
        patch = window
    depth = np.ascontiguousarray(patch[..., 2])
    return Sensor(spacing_of(patch), noise_of(depth), _depth_step(depth), synthetic)


def noise_of(depth: Floats) -> float:
    """The deviation of white noise that would be as rough. Slopes and ridges count for nothing."""
    bend = depth[:, :-2] - 2 * depth[:, 1:-1] + depth[:, 2:]
    rough = np.abs(bend[:-2] - 2 * bend[1:-1] + bend[2:])
    # A trimmed mean, since the median of coarse depth steps jumps. For unit noise it is 3.94.
    kept = np.sort(rough[np.isfinite(rough)])
    kept = kept[: len(kept) * 9 // 10]
    return float(kept.mean() / 3.94) if len(kept) else 0.0


def _depth_step(depth: Floats) -> float:
    gaps = np.diff(np.sort(depth[np.isfinite(depth)]))
    steps = gaps[gaps > 3e-4]  # Smaller ones are rounding.
    return round(middle(steps), 2) if 4 * len(steps) < len(gaps) else 0.0
