"""The average skull, jaw, neck and clothed shoulders, without features. All sizes are in mm."""

from functools import cache

import numpy as np

from face3d_gui.arrays import Array
from face3d_gui.synthetic.curves import bell, ramp, spline
from face3d_gui.synthetic.lattice import ANGLE, CROWN, Y

AXIS = -106.0  # The z about which the head's rings are drawn.
_DOME = 62.0  # The y above which the skull closes.

# y, half the width, z of the front, z of the back, squareness of the front (2 is an ellipse).
_HEAD = (
    (146, 76, -27, -204, 2.15),
    (100, 76, -23, -206, 2.2),
    (70, 75, -21, -208, 2.25),
    (52, 73.5, -21.8, -207, 2.35),
    (35, 72, -24, -203, 2.4),
    (15, 70.5, -25, -194, 2.4),
    (-5, 67.5, -23, -182, 2.25),
    (-30, 62, -19.5, -174, 2.0),
    (-50, 56, -21, -173, 1.8),
    (-65, 50, -21, -174, 1.7),
    (-90, 44, -25, -178, 1.65),
)
# y, half the width, z of the front, z of the back.
_BODY = (
    (20, 54, -70, -182),
    (-20, 54, -70, -175),
    (-55, 50, -68, -173),
    (-85, 51, -71, -178),
    (-105, 56, -79, -187),
    (-120, 72, -84, -196),
    (-135, 108, -85, -206),
    (-150, 156, -80, -215),
    (-165, 187, -72, -222),
    (-188, 204, -60, -229),
    (-215, 210, -48, -233),
)
# The angle from the front, y of the jaw's lower edge, and how far below that it meets the neck.
_JAW = (
    (-0.25, -75, 9),
    (0, -76, 9),
    (0.25, -75, 9),
    (0.7, -66, 12),
    (1.2, -53, 15),
    (1.55, -40, 16),
    (1.85, -10, 22),
    (2.3, 0, 25),
    (np.pi, 0, 25),
)


def _rings(width: Array, front: Array, back: Array, middle: Array, power: Array) -> Array:
    """Superellipses, as x and z."""
    side, ahead = np.sin(ANGLE), np.cos(ANGLE)
    depth = np.where(ahead > 0, front - middle, middle - back)
    power = np.where(ahead > 0, power, 2.1)
    radius = (np.abs(side / width) ** power + np.abs(ahead / depth) ** power) ** (-1 / power)
    return np.stack([radius * side, middle + radius * ahead])


@cache
def bare_bust() -> Array:
    """x, y and z over the lattice."""
    width, front, back, power = spline(Y, _HEAD)
    height = np.clip((Y - _DOME) / (CROWN + 0.01 - _DOME), 0, 1)
    dome = (1 - height**2.4) ** (1 / 2.1)
    middle = AXIS - 12 * height**2
    front, back = middle + (front - middle) * dome, middle + (back - middle) * dome
    head = _rings(width * dome, front, back, middle, power)

    width, front, back = spline(Y, _BODY)
    middle = (front + back) / 2 + 10 * ramp(Y, -120, -60)
    body = _rings(width, front, back, middle, np.full_like(Y, 2.1))
    # Spread the columns of the wide rings, or few would fall on the shoulders.
    wide = ramp(Y, -95, -140)
    body[0] += wide * (width * np.sin(ANGLE) - body[0])
    body[1] += wide * (middle + (front - back) / 2 * np.cos(ANGLE) - body[1])

    neckline = -112 - 26 * bell(ANGLE, 0, 0.9)
    shirt = 2 * ramp(Y, neckline + 3, neckline - 3) + 2 * bell(Y, neckline - 5, 5)
    body += shirt * np.stack([np.sin(ANGLE), np.cos(ANGLE)])

    edge, turn = spline(np.abs(ANGLE), _JAW)
    above = ramp(Y, edge - turn, edge + 24)
    x, z = body + (head - body) * (1 - (1 - above) ** 3.6)
    return np.stack([x, np.broadcast_to(Y, x.shape), z]).astype(np.float32)
