"""The paper's cleaning: spikes removed, holes filled, and a mean filter. Sizes are in mm."""

from dataclasses import dataclass

import cv2
import numpy as np

from face3d_gui.arrays import Floats, Mask
from face3d_gui.compiled import compiled
from face3d_gui.geometry.face import Sensor, Stage
from face3d_gui.geometry.filters import interpolated
from face3d_gui.settings import Settings

FAR = np.float32(-1e9)
WIDEST_MEDIAN = 5  # Pixels; OpenCV has no wider one for floats.


@dataclass(frozen=True, eq=False)
class Cleaned:
    """A grid no finer than the range image needs, with what each step left."""

    raw: Floats
    spikes: Mask
    filled: Floats
    measured: Mask
    points: Floats
    spacing: float

    def stages(self) -> tuple[Stage, ...]:
        despiked = np.where(self.spikes[..., None], np.float32(np.nan), self.raw)
        shift = np.linalg.norm(self.points - self.filled, axis=2)
        return (
            Stage("raw", self.raw, np.zeros_like(self.spikes)),
            Stage("spikes removed", despiked, self.spikes),
            Stage("holes filled", self.filled, np.isfinite(self.filled[..., 2]) & ~self.measured),
            Stage("smoothed", self.points, shift > 0.1),
        )


def clean(window: Floats, sensor: Sensor, settings: Settings, smoothing: float) -> Cleaned:
    raw = np.array(window, np.float32, order="C")
    # A coarse sensor's own steps and noise aren't spikes.
    height = max(settings.spike_height, 1.5 * sensor.depth_step, 4 * sensor.noise)
    spikes = find_spikes(raw[..., 2], settings.spike_window / sensor.spacing, height)
    block = max(1, round(settings.pitch / sensor.spacing))
    spacing = block * sensor.spacing
    cliff = 5 * spacing + height  # A larger step between neighbours parts two surfaces.
    reduced = _block_means(raw, spikes, block, cliff)
    filled = interpolated(reduced, settings.largest_hole / spacing, settings.largest_hole)
    points = mean_filter(filled, smoothing / spacing, cliff)
    return Cleaned(raw, spikes, filled, np.isfinite(reduced[..., 2]), points, spacing)


def find_spikes(depth: Floats, width: float, height: float) -> Mask:
    """Points further than `height` from the median of the `width` pixels around them."""
    if width == 0:
        return np.zeros(depth.shape, bool)
    # Missing points alternate between near and far, so that they don't shift the median.
    padded = _with_gaps_balanced(np.ascontiguousarray(depth))
    skip = max(1, round(width / WIDEST_MEDIAN))
    median = np.empty_like(padded)
    for row, column in np.ndindex(min(skip, depth.shape[0]), min(skip, depth.shape[1])):
        part = np.s_[row::skip, column::skip]
        median[part] = cv2.medianBlur(padded[part], 3 if width < 4 else WIDEST_MEDIAN)
    return np.asarray((np.abs(padded - median) > height) & (np.abs(padded) < -FAR))


@compiled
def _with_gaps_balanced(depth: Floats) -> Floats:
    padded = np.empty_like(depth)
    for r in range(depth.shape[0]):
        for c in range(depth.shape[1]):
            gap = FAR if (r + c) % 2 else -FAR
            padded[r, c] = gap if np.isnan(depth[r, c]) else depth[r, c]
    return padded


@compiled
def _block_means(grid: Floats, dropped: Mask, block: int, cliff: float) -> Floats:
    means = np.empty((grid.shape[0] // block, grid.shape[1] // block, 3), np.float32)
    for r in range(means.shape[0]):
        for c in range(means.shape[1]):
            x = y = z = count = 0.0
            nearest, furthest = -np.inf, np.inf
            for i in range(r * block, (r + 1) * block):
                for j in range(c * block, (c + 1) * block):
                    depth = grid[i, j, 2]
                    if not (dropped[i, j] or np.isnan(depth)):
                        x, y, z, count = x + grid[i, j, 0], y + grid[i, j, 1], z + depth, count + 1
                        nearest, furthest = max(nearest, depth), min(furthest, depth)
            share = 1 / count if count and nearest - furthest < cliff else np.nan
            means[r, c, 0], means[r, c, 1], means[r, c, 2] = x * share, y * share, z * share
    return means


def mean_filter(grid: Floats, width: float, cliff: float) -> Floats:
    """A box `width` pixels wide, which stops at a step of `cliff` mm."""
    reach = max(width - 1, 0) / 2
    weights = np.minimum(reach + 1 - np.arange(np.ceil(reach) + 1), 1.0)
    return _mean_filter(np.require(grid, np.float32, ("C", "W")), weights, float(cliff))


@compiled
def _mean_filter(grid: Floats, weights: Floats, cliff: float) -> Floats:
    """Neighbours count only in opposite pairs, so that an edge is neither bent nor pulled in."""
    rows, columns = grid.shape[:2]
    for down in range(2):
        across = 1 - down
        result = np.empty_like(grid)
        for r in range(rows):
            for c in range(columns):
                x, y, z, total = grid[r, c, 0] * 1.0, grid[r, c, 1] * 1.0, grid[r, c, 2] * 1.0, 1.0
                room = min(r, rows - 1 - r) if down else min(c, columns - 1 - c)
                for k in range(1, min(len(weights), room + 1)):
                    i, j, m, n = r - k * down, c - k * across, r + k * down, c + k * across
                    if not abs(grid[i, j, 2] + grid[m, n, 2] - 2 * grid[r, c, 2]) < cliff:
                        break
                    x += weights[k] * (grid[i, j, 0] + grid[m, n, 0])
                    y += weights[k] * (grid[i, j, 1] + grid[m, n, 1])
                    z += weights[k] * (grid[i, j, 2] + grid[m, n, 2])
                    total += 2 * weights[k]
                result[r, c, 0], result[r, c, 1], result[r, c, 2] = x / total, y / total, z / total
        grid = result
    return grid
