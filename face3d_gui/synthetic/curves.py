"""The smooth functions from which heads are sculpted."""

from collections.abc import Sequence

import numpy as np

from face3d_gui.arrays import Array


def spline(at: Array, table: Sequence[Sequence[float]]) -> Array:
    """A natural cubic spline through each column of `table` after the first, level at the ends."""
    knots, values = np.split(np.array(table, float), [1], axis=1)
    knots = knots[:, 0]

    def basis(t: Array) -> Array:
        t = t[..., None]
        return np.concatenate([np.abs(t - knots) ** 3, t, np.ones_like(t)], axis=-1)

    ends = np.pad([knots, np.ones_like(knots)], ((0, 0), (0, 2)))
    weights = np.linalg.solve(np.vstack([basis(knots), ends]), np.pad(values, ((0, 2), (0, 0))))
    curves = basis(np.clip(at, knots.min(), knots.max())) @ weights
    return np.moveaxis(curves, -1, 0).astype(np.float32)


def ramp(value: Array, start: float | Array, end: float | Array) -> Array:
    """0 at `start`, 1 at `end`, and level at both."""
    t: Array = np.clip((value - start) / (end - start), 0, 1)
    eased: Array = t * t * (3 - 2 * t)
    return eased


def bell(value: Array, centre: float | Array, width: float | Array) -> Array:
    # The limit keeps float32 away from subnormal numbers, which are very slow.
    height: Array = np.exp(-np.minimum(((value - centre) / width) ** 2, 25))
    return height


def blob(x: Array, y: Array, centre: tuple[float, float], size: tuple[float, float]) -> Array:
    height: Array = bell(x, centre[0], size[0]) * bell(y, centre[1], size[1])
    return height


def blend(a: Array, b: Array, fillet: float | Array) -> Array:
    """The larger of the two, with the crease between them rounded over `fillet`."""
    overlap = np.maximum(fillet - np.abs(a - b), 0)
    larger: Array = np.maximum(a, b) + overlap * overlap / (4 * fillet)
    return larger
