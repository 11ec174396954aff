"""A mesh as a pinhole camera sees it."""

import numpy as np

from face3d_gui.arrays import Array, Floats, Ints
from face3d_gui.compiled import compiled
from face3d_gui.scans.scan import Camera


def project(points: Floats, camera: Camera) -> Array:
    """Column, row and distance of points with x right, y up and z toward the viewer."""
    x, y, z = points.T
    return np.stack([camera.cx - camera.fx * x / z, camera.cy + camera.fy * y / z, -z], axis=-1)


def rasterize(points: Floats, triangles: Ints, camera: Camera) -> tuple[Array, Array]:
    """Each pixel's distance (0 where it sees nothing) and a corner of the triangle seen (or -1)."""
    nearness = np.zeros((camera.height, camera.width), np.float32)
    vertex = np.full(nearness.shape, -1, np.int32)
    _fill(project(points, camera).astype(np.float32), triangles, nearness, vertex)
    return np.divide(1, nearness, out=nearness, where=nearness > 0), vertex


@compiled
def _fill(pixels: Array, triangles: Array, nearness: Array, vertex: Array) -> None:
    height, width = nearness.shape
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        ax, bx, cx = pixels[a, 0], pixels[b, 0], pixels[c, 0]
        ay, by, cy = pixels[a, 1], pixels[b, 1], pixels[c, 1]
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if area >= 0:  # It faces away.
            continue
        top, bottom = int(np.ceil(min(ay, by, cy))), int(np.floor(max(ay, by, cy)))
        left, right = int(np.ceil(min(ax, bx, cx))), int(np.floor(max(ax, bx, cx)))
        for row in range(max(top, 0), min(bottom + 1, height)):
            for column in range(max(left, 0), min(right + 1, width)):
                of_a = ((bx - column) * (cy - row) - (by - row) * (cx - column)) / area
                of_b = ((cx - column) * (ay - row) - (cy - row) * (ax - column)) / area
                of_c = 1 - of_a - of_b
                if min(of_a, of_b, of_c) < -1e-4:
                    continue
                near = of_a / pixels[a, 2] + of_b / pixels[b, 2] + of_c / pixels[c, 2]
                if near > nearness[row, column]:
                    nearness[row, column] = near
                    vertex[row, column] = a
