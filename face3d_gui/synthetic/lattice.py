"""The mesh that every head shares: level rings from crown to chest, finest across the face."""

import numpy as np

from face3d_gui.arrays import Array, Ints
from face3d_gui.synthetic.curves import bell

CROWN, CHEST = 146.0, -215.0


def _graded(places: list[float], steps: list[float]) -> Array:
    """Samples from the first place to the last, about `steps` apart at each."""
    fine = np.linspace(places[0], places[-1], 4000)
    count = np.cumsum((fine[1] - fine[0]) / np.interp(fine, places, steps))
    return np.interp(np.linspace(count[0], count[-1], round(count[-1])), count, fine)


_BELOW = _graded([0, 44, 60, 88, 110, 150, -CHEST], [0.8, 0.8, 1.2, 1.3, 2.2, 2.2, 6])
_ABOVE = _graded([0, 22, 30, 46, 65, 125, 142, CROWN], [0.9, 1.3, 0.7, 0.8, 1.8, 2.5, 1.2, 0.1])
_HALF = _graded([0, 0.65, 1.1, 1.7, np.pi], [0.011, 0.013, 0.025, 0.04, 0.07])

Y = np.concatenate([_ABOVE[::-1], -_BELOW[1:]]).astype(np.float32)[:, None]
ANGLE = np.concatenate([-_HALF[-2:0:-1], _HALF]).astype(np.float32)[None, :]
ARC = 80 * ANGLE  # About the mm along the skin from the midline.
SHAPE = (Y.size, ANGLE.size)
MIDLINE = _HALF.size - 2


def closed_tube(rings: int, around: int) -> Ints:
    """Triangles that join the rings and cap both ends, anticlockwise from outside."""
    index = np.arange(rings * around, dtype=np.int32).reshape(rings, around)
    beside = np.roll(index, -1, axis=1)
    fan = np.ones(around - 2, np.int32)
    corners = [
        (index[:-1], index[1:], beside[1:]),
        (index[:-1], beside[1:], beside[:-1]),
        (fan * index[0, 0], index[0, 1:-1], index[0, 2:]),
        (fan * index[-1, 0], index[-1, 2:], index[-1, 1:-1]),
    ]
    return np.concatenate([np.stack(three, axis=-1).reshape(-1, 3) for three in corners])


def undulation(rng: np.random.Generator, across: float, down: float) -> Array:
    """Smooth noise over the lattice with a spread of about 1, in bumps of the given size in mm."""
    columns = bell(ARC, np.arange(-250, 250, across, dtype=np.float32)[:, None], across)
    rows = bell(Y, np.arange(CHEST, CROWN + down, down, dtype=np.float32), down)
    heights = rng.standard_normal((rows.shape[1], len(columns)), np.float32)
    noise: Array = 0.8 * rows @ heights @ columns
    return noise
