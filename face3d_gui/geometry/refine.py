"""From roughly the right pose to exactly the same one for every scan of a person."""

import numpy as np

from face3d_gui.arrays import Floats
from face3d_gui.geometry.clean import Cleaned
from face3d_gui.geometry.face import Fit
from face3d_gui.geometry.register import Target, register
from face3d_gui.geometry.rigid import moved, origin_of
from face3d_gui.geometry.window import window_around

SAMPLE_SPACING = 2.8  # mm between the points that are registered.
RIGID_REACH = 95.0  # mm from the nose to the top of the brow.
TIP_REACH = 16.0  # mm from where the fit puts it that a person's own nose tip may be.


def fit_to(target: Target, cleaned: Cleaned, start: Floats, iterations: int) -> Fit:
    stride = max(1, round(SAMPLE_SPACING / cleaned.spacing))
    points = cleaned.points[::stride, ::stride][cleaned.measured[::stride, ::stride]]
    x, y, z = moved(points, start).T
    near = (x * x + y * y + z * z < RIGID_REACH**2) & (y > -30)
    return Fit(target.depth, *register(points[near], target, start, iterations))


def nose_tip(cleaned: Cleaned, pose: Floats) -> Floats:
    """The foremost place near the pose's origin, or the origin itself if the nose is missing."""
    guess = origin_of(pose)
    points = moved(window_around(cleaned.points, guess, 2 * TIP_REACH).reshape(-1, 3), pose)
    points = points[(np.hypot(points[:, 0], points[:, 1]) < TIP_REACH) & (points[:, 2] < TIP_REACH)]
    if not len(points) or points[:, 2].max() < -9:
        return guess
    weights = np.exp((points[:, 2] - points[:, 2].max()) / 0.8)
    return moved(weights @ points / weights.sum(), np.linalg.inv(pose))
