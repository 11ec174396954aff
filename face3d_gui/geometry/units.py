"""Telling a file's unit from the size of the face in it."""

import numpy as np

from face3d_gui.arrays import Floats
from face3d_gui.scans.scan import MM_PER_UNIT

# Of the mean face. A size outside this in every unit says that the file's unit is none of them.
SMALLEST_FACE, LARGEST_FACE = 0.82, 1.18
# mm across a whole scan: a tight crop, a head, a room.
LEAST_EXTENT, USUAL_EXTENT, GREATEST_EXTENT = 130.0, 380.0, 15_000.0
STEP = 1.25  # Between trial scales; a fit makes up the rest.


def extent_of(points: Floats) -> float:
    """The width of a ball that holds nearly all the points, whichever way they are turned."""
    sample = points[:: max(1, len(points) // 20_000)].astype(np.float64)
    away = np.linalg.norm(sample - np.median(sample, axis=0), axis=1)
    return 2 * float(np.quantile(away, 0.98))


def trial_scales(extent: float) -> list[float]:
    """mm per unit: the real units first, and then any, the likeliest first in each lot."""
    count = int(np.log(GREATEST_EXTENT / LEAST_EXTENT) / np.log(STEP))
    free = [LEAST_EXTENT * STEP**k / extent for k in range(count)]
    units = [u for u in MM_PER_UNIT.values() if LEAST_EXTENT <= u * extent <= GREATEST_EXTENT]

    def oddness(scale: float) -> float:
        return float(abs(np.log(scale * extent / USUAL_EXTENT)))

    return sorted(units, key=oddness) + sorted(free, key=oddness)


def settle(scale: float) -> tuple[float, bool]:
    """Given the mm per unit that make the face average: those to use, and if they are a unit's."""
    for unit in MM_PER_UNIT.values():
        if SMALLEST_FACE <= unit / scale <= LARGEST_FACE:
            return unit, True
    return scale, False
