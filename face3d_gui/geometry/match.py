"""Trying guesses at where a face is: a few steps of ICP on the mean head, and then a score."""

from dataclasses import dataclass

import numpy as np

from face3d_gui.arrays import Floats, Ints
from face3d_gui.compiled import compiled
from face3d_gui.geometry.cloud import Cloud
from face3d_gui.geometry.register import add_pair, advance, transformed
from face3d_gui.geometry.rigid import origin_of
from face3d_gui.geometry.template import CORNER, VOXEL, VOXELS, template

NEARBY = 135.0  # mm from a guessed nose that its face can reach.
# How far a point may lie from the head and still pull, in mm, at each step.
ROUGH = np.array([24.0, 20, 17, 14, 12, 12])
CLOSE = np.array([12.0, 12, 11, 10, 10, 10, 10, 10])


@dataclass(frozen=True, eq=False)
class Match:
    pose: Floats  # From the cloud to the mean head. It scales too, if size was left free.
    likeness: float  # The correlation of the surface's relief with a face's: 0 for an egg.
    coverage: float  # The share of the face, of what could be seen, that has surface on it.
    clutter: float  # The share of the surface around the face that is far from it.
    residual: float  # RMS mm.
    score: float

    @property
    def nose(self) -> Floats:
        return origin_of(self.pose)

    @property
    def size(self) -> float:
        """Of the face found, as a multiple of the mean face."""
        return float(1 / np.linalg.norm(self.pose[0, :3]))


def try_poses(
    cloud: Cloud, poses: Floats, sight: Floats, *, rough: bool, resize: bool = False
) -> tuple[Floats, Floats]:
    """The poses improved, and for each the last five fields of a Match.

    `sight` is the sensor's position, or zeros where the surface has no one viewpoint.
    """
    head, poses = template(), np.array(poses, np.float64, order="C")
    measures = _try(
        cloud.points,
        cloud.normals,
        cloud.area,
        poses,
        sight,
        ROUGH if rough else CLOSE,
        160 if rough else 500,
        resize,
        head.points,
        head.normals,
        head.egg_normals,
        head.weights,
        head.nearest,
    )
    return poses, measures


@compiled
def _partner(nearest: Ints, x: float, y: float, z: float) -> int:
    i, j, k = (x - CORNER[0]) / VOXEL, (y - CORNER[1]) / VOXEL, (z - CORNER[2]) / VOXEL
    if 0 <= i < VOXELS[0] and 0 <= j < VOXELS[1] and 0 <= k < VOXELS[2]:
        return int(nearest[int(i), int(j), int(k)])
    return -1


@compiled
def _turned(pose: Floats, x: float, y: float, z: float) -> tuple[float, float, float]:
    x, y, z = transformed(pose, x, y, z)
    x, y, z = x - pose[0, 3], y - pose[1, 3], z - pose[2, 3]
    inverse = 1 / np.sqrt(x * x + y * y + z * z)
    return x * inverse, y * inverse, z * inverse


@compiled
def _try(
    points: Floats,
    normals: Floats,
    area: float,
    poses: Floats,
    sight: Floats,
    tolerances: Floats,
    most: int,
    resize: bool,
    head: Floats,
    outward: Floats,
    egg: Floats,
    weights: Floats,
    nearest: Ints,
) -> Floats:
    measures = np.zeros((len(poses), 5))
    near, used = np.empty(len(points), np.int64), np.empty(len(points), np.int64)
    system, count = np.empty((7, 8)), 0
    cx = cy = cz = np.inf
    for h in range(len(poses)):
        pose = poses[h]
        squared = pose[0, 0] ** 2 + pose[0, 1] ** 2 + pose[0, 2] ** 2
        ox = (
            -(pose[0, 0] * pose[0, 3] + pose[1, 0] * pose[1, 3] + pose[2, 0] * pose[2, 3]) / squared
        )
        oy = (
            -(pose[0, 1] * pose[0, 3] + pose[1, 1] * pose[1, 3] + pose[2, 1] * pose[2, 3]) / squared
        )
        oz = (
            -(pose[0, 2] * pose[0, 3] + pose[1, 2] * pose[1, 3] + pose[2, 2] * pose[2, 3]) / squared
        )
        if abs(ox - cx) + abs(oy - cy) + abs(oz - cz) > 1:
            cx, cy, cz, count = ox, oy, oz, 0
            for n in range(len(points)):
                away = (points[n, 0] - cx) ** 2 + (points[n, 1] - cy) ** 2
                if (away + (points[n, 2] - cz) ** 2) * squared < NEARBY**2:
                    near[count], count = n, count + 1

        chosen = 0
        for step in range(len(tolerances)):
            if step % 3 == 0:
                chosen = 0
                for n in near[:count]:
                    x, y, z = transformed(pose, points[n, 0], points[n, 1], points[n, 2])
                    k = _partner(nearest, x, y, z)
                    if k >= 0 and weights[k] > 0:
                        used[chosen], chosen = n, chosen + 1
            system[:] = 0
            for m in range(min(most, chosen)):
                n = used[m * chosen // min(most, chosen)]
                x, y, z = transformed(pose, points[n, 0], points[n, 1], points[n, 2])
                k = _partner(nearest, x, y, z)
                if k < 0:
                    continue
                nx, ny, nz = outward[k, 0] * 1.0, outward[k, 1] * 1.0, outward[k, 2] * 1.0
                distance = (x - head[k, 0]) * nx + (y - head[k, 1]) * ny + (z - head[k, 2]) * nz
                if abs(distance) < tolerances[step]:
                    weight = weights[k] * (1 - (distance / tolerances[step]) ** 2) ** 2
                    add_pair(system, x, y, z, nx, ny, nz, distance, weight)
            advance(pose, system, 7 if resize and step >= 2 else 6)

        on = off = squares = both = own = heads = 0.0
        for n in near[:count]:
            x, y, z = transformed(pose, points[n, 0], points[n, 1], points[n, 2])
            k = _partner(nearest, x, y, z)
            if k < 0 or weights[k] == 0:
                continue
            nx, ny, nz = outward[k, 0] * 1.0, outward[k, 1] * 1.0, outward[k, 2] * 1.0
            distance = (x - head[k, 0]) * nx + (y - head[k, 1]) * ny + (z - head[k, 2]) * nz
            fit = 1 / (1 + (distance / 6) ** 4)
            on, off = on + weights[k] * fit, off + weights[k] * (1 - fit)
            squares += weights[k] * fit * distance**2
            mx, my, mz = _turned(
                pose, normals[n, 0] * 1.0, normals[n, 1] * 1.0, normals[n, 2] * 1.0
            )
            if mx * (nx + egg[k, 0]) + my * (ny + egg[k, 1]) + mz * (nz + egg[k, 2]) < 0:
                mx, my, mz = -mx, -my, -mz
            mx, my, mz = mx - egg[k, 0], my - egg[k, 1], mz - egg[k, 2]
            nx, ny, nz = nx - egg[k, 0], ny - egg[k, 1], nz - egg[k, 2]
            both += weights[k] * fit * (mx * nx + my * ny + mz * nz)
            own += weights[k] * fit * (mx * mx + my * my + mz * mz)
            heads += weights[k] * fit * (nx * nx + ny * ny + nz * nz)

        vx, vy, vz = 0.0, 0.0, 1.0
        if sight[2] != 0:
            vx, vy, vz = _turned(pose, sight[0], sight[1], sight[2])
        expected = 1e-9
        for k in range(len(head)):
            if (
                weights[k] > 0
                and outward[k, 0] * vx + outward[k, 1] * vy + outward[k, 2] * vz > 0.2
            ):
                expected += weights[k]
        squared = pose[0, 0] ** 2 + pose[0, 1] ** 2 + pose[0, 2] ** 2
        if on * area > 20 and vz > -0.3 and 0.5 < squared < 2:
            likeness, coverage = (
                both / np.sqrt(own * heads + 1e-9),
                min(on * area * squared / expected, 1),
            )
            clutter = off / (on + off)
            measures[h, 0], measures[h, 1], measures[h, 2] = likeness, coverage, clutter
            measures[h, 3] = np.sqrt(squares / on)
            measures[h, 4] = likeness * np.sqrt(coverage) * (1 - clutter)
    return measures
