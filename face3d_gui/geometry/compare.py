"""How two localized faces differ."""

import numpy as np

from face3d_gui.arrays import Floats
from face3d_gui.geometry.face import Face, image_axes
from face3d_gui.geometry.raster import draw, grid_triangles
from face3d_gui.geometry.register import Target, register
from face3d_gui.geometry.rigid import moved


def laid_on(target: Target, face: Face) -> Floats:
    """The face's depth at the target's pixels, after a small rigid fit."""
    points = face.points()
    poses, _ = register(points[::2, ::2][face.seen[::2, ::2]], target, np.eye(4))
    points = moved(points, poses[-1])
    triangles, values = grid_triangles(points, np.ones_like(points[..., 2]), np.inf, np.inf)
    return np.asarray(draw(points.reshape(-1, 3), triangles, values, *image_axes(target.pitch))[0])


def surface_distance(a: Face, b: Face) -> Floats:
    """mm by which `b` lies outside `a`, at each pixel of `a`, after a small rigid fit of `b`."""
    target = Target.of(a.depth, a.pitch, a.seen.astype(np.float32))
    return np.asarray((laid_on(target, b) - a.depth) * target.table[..., 2])
