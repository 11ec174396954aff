"""Ears, each a closed shell that is rooted in the side of the head."""

from functools import cache

import numpy as np

from face3d_gui.arrays import Array
from face3d_gui.synthetic.curves import ramp, spline

AROUND = 40
# From the bowl over the inner fold and the rim to the root: share of the outline, mm outward.
_SECTION = (
    (0.01, -5),
    (0.2, -4.8),
    (0.34, -3.5),
    (0.44, -0.5),
    (0.53, 1.4),
    (0.62, 1.3),
    (0.71, -0.4),
    (0.78, -0.4),
    (0.82, 2),
    (0.88, 3.2),
    (0.95, 2.8),
    (1, 1),
    (0.99, -1.5),
    (0.9, -4),
    (0.7, -9),
    (0.6, -22),
)
RINGS = len(_SECTION)
# Clockwise from the top in eighths of a turn: mm back and mm up from the bowl. An ear is 61 high.
_OUTLINE = ((7, 33), (21, 25), (24, 7), (16, -12), (1, -28), (-8, -20), (-10, 0), (-7, 23))


@cache
def _outline() -> Array:
    thrice = [(turn, *_OUTLINE[turn % 8]) for turn in range(-8, 17)]
    return spline(np.arange(AROUND) * 8 / AROUND, thrice)


def ear_offsets(side: int, size: float, flare: float) -> Array:
    """Rings × around × 3, from the ear's root. `side` is 1 for the left and -1 for the right."""
    share, outward = np.array(_SECTION, np.float32).T[:, :, None]
    back, up = _outline()[:, None, ::-side] * share * size
    lobe = ramp(up, -10, -18) * (outward > -1)
    outward = outward + lobe * (1.8 - outward) * 0.8
    outward = outward - 5 * ramp(back, 2, -10) * ramp(share, 0.3, 0.9)
    outward = outward + 5 + flare * 0.3 * (back + 3) + 0.13 * up
    return np.dstack([side * outward, up, -back])
