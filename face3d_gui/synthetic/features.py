"""Brow, eyes, nose, lips and chin, carved as relief into the front of the bust.

Sizes are in mm and follow adult averages of both sexes: 64 between the pupils, 33 between the
eyes' inner corners, a nose 52 high and 35 wide, a mouth 50 wide, 117 from nasion to chin.
"""

from dataclasses import dataclass

import numpy as np

from face3d_gui.arrays import Array
from face3d_gui.synthetic.curves import bell, blend, blob, ramp, spline

EYE_X, EYE_Y = 32.0, 35.0
MOUTH_Y, MOUTH_HALF_WIDTH = -32.5, 25.0

# y, z of the ridge, half the width at 10 mm behind the ridge, and the section's power.
_NOSE = (
    (70, -40, 18, 2),
    (54, -28, 18, 2),
    (42, -24, 13, 2),
    (32, -18.2, 10.5, 2),
    (22, -11.8, 10.5, 2),
    (12, -5.7, 10.8, 2),
    (5, -1.4, 11.2, 2.2),
    (0, 0, 11.6, 2.3),
    (-4, -1.1, 11.2, 2.3),
    (-8, -5.0, 10, 2.2),
    (-11, -12, 10, 2),
    (-14, -21, 10, 2),
    (-18, -34, 10, 2),
)


@dataclass(frozen=True)
class Features:
    """Each is a multiple of the average."""

    brow_ridge: float = 1.0
    socket_depth: float = 1.0
    eye_opening: float = 1.0
    lid_fold: float = 1.0
    eye_bags: float = 1.0
    cheekbones: float = 1.0
    smile_lines: float = 1.0
    ridge_width: float = 1.0
    nostril_wings: float = 1.0
    philtrum: float = 1.0
    upper_lip: float = 1.0
    lower_lip: float = 1.0
    chin: float = 1.0


def carve(x: Array, y: Array, z: Array, features: Features) -> Array:
    """The z of the face, given that of the bare bust. `y` is a column."""
    x = np.abs(x)
    z = z + _bones(x, y, features) + _lips(x, y, features)
    return _nose(x, y, _eyes(x, y, z, features), features)


def brow_line(x: Array) -> Array:
    height: Array = 53.5 - 0.012 * (np.abs(x) - 35) ** 2
    return height


def eye_opening(x: Array, y: Array, size: float = 1.0) -> Array:
    """How many mm inside the lids' edges a point lies; negative outside."""
    along = (np.abs(x) - 31) / 14.5
    level = EYE_Y - 0.6 + 0.9 * along
    almond = size * (1 - along**2)
    upper = level + 5.4 * almond * (1 - 0.18 * np.clip(along, -1, 1))
    lower = level - 4.0 * almond * (1 + 0.18 * np.clip(along, -1, 1))
    inside: Array = np.minimum(upper - y, y - lower)
    return inside


def lip_line(x: Array) -> Array:
    """The y at which the lips meet."""
    height: Array = MOUTH_Y + 0.5 * bell(np.abs(x), 8, 7) - 0.4 * bell(x, 0, 4)
    return height


def _bones(x: Array, y: Array, features: Features) -> Array:
    def pair(centre: tuple[float, float], size: tuple[float, float]) -> Array:
        both: Array = blob(x, y, centre, size) + blob(-x, y, centre, size)
        return both

    beyond_fold = x - (21 + 0.5 * np.clip(-y, -10, 45) - 0.004 * y**2)
    cheek_pad = ramp(beyond_fold, -3, 7) * bell(beyond_fold, 0, 20) * bell(y, -10, 19)
    relief: Array = (
        2.2 * features.brow_ridge * bell(y, brow_line(x), 9) * ramp(x, 68, 40)
        - 9.5 * features.socket_depth * pair((27, 35), (18, 12.5))
        + 1.2 * blob(x, y, (0, 55), (14, 9))
        - 4.5 * pair((51, 34), (13, 14))
        - 2.5 * pair((60, 54), (14, 22))
        + 2.8 * features.cheekbones * pair((43, 6), (19, 16))
        - 1.0 * pair((50, -24), (13, 18))
        + 1.5 * features.smile_lines * cheek_pad
        - 2.0 * pair((20, -4), (9, 12))
        + 5.0 * features.chin * blob(x, y, (0, -63), (19, 11))
        - 1.0 * bell(y, -48.5 - 0.012 * x**2, 5) * bell(x, 0, 18)
    )
    return relief


def _eyes(x: Array, y: Array, z: Array, features: Features) -> Array:
    across, up = x - EYE_X, y - EYE_Y
    lids = -31.6 - across**2 / 36 - up**2 / 27 - 0.24 * across + 0.12 * up
    inside = eye_opening(x, y, features.eye_opening)
    z = blend(z, lids, 3.0)
    near = bell(across, -1, 15)
    fold = bell(inside, -3.8, 1.2) * ramp(up, 0, 3) * features.lid_fold
    bag = bell(inside, -6.5, 2.5) * ramp(up, 0, -4) * features.eye_bags
    carved: Array = z - 1.6 * ramp(inside, -0.7, 0.8) - near * (0.9 * fold + 0.45 * bag)
    return carved


def _nose(x: Array, y: Array, z: Array, features: Features) -> Array:
    ridge, width, power = spline(y, _NOSE)
    across = x / (width * features.ridge_width)
    # Round on top, with straight flanks.
    body = ridge - 10 * across**power / np.sqrt(0.6 + 0.4 * across**2)
    wing = ((x - 8) / (8.6 * features.nostril_wings)) ** 2 + ((y + 3.0) / 7.6) ** 2
    wings = -25 + 14.5 * (1 - wing**1.35) - 0.5 * (x - 8)
    nose = blend(body, np.maximum(wings, -90), 2.5)
    z = z + (blend(z, nose, 2.5 + 8 * ramp(y, -2, 20)) - z) * ramp(y, -22, -17)
    nostrils = 4.5 * bell(x, 7.5, 3.4) * bell(y, -9.4 + 0.12 * (x - 7.5), 1.7)
    carved: Array = z - nostrils
    return carved


def _lips(x: Array, y: Array, features: Features) -> Array:
    up = y - lip_line(x)
    along = x / MOUTH_HALF_WIDTH
    full = np.maximum(1 - along**2, 0)
    bow = 1 - 0.17 * bell(x, 0, 3.5)
    upper_edge = 0.8 + 7.2 * features.upper_lip**0.6 * full * bow
    lower_edge = 0.8 + 9.8 * features.lower_lip**0.6 * full**0.8
    # Each lip rolls out of the line where they meet, and fades into the skin beyond its edge.
    rise = 1 - (1 - np.clip(up / upper_edge, 0, 1)) ** 2.2
    skin = np.exp(-np.maximum(up - upper_edge, 0) / 5)
    upper = 3.8 * features.upper_lip * rise * skin
    roll = 1 - (1 - np.clip(-up / (0.6 * lower_edge), 0, 1)) ** 2.2
    lower = 4.0 * features.lower_lip * roll * bell(np.minimum(up / lower_edge, -0.6), -0.6, 0.55)
    groove = 0.35 * bell(x, 5.5, 3) - 0.55 * bell(x, 0, 3.4)
    relief: Array = (
        (upper + lower) * full * ramp(along, 1.05, 0.75)
        + 4.6 * blob(x, y, (0, -26), (21, 17))
        + features.philtrum * groove * bell(y, -20, 6)
        - 0.9 * bell(up, 0, 1.1) * ramp(along, 1.1, 0.9)
        - 1.5 * blob(x, y, (MOUTH_HALF_WIDTH + 0.5, MOUTH_Y), (4, 4))
    )
    return relief
