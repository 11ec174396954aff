"""Fine registration: point-to-plane ICP that finds partners by projecting onto a range image."""

from dataclasses import dataclass

import numpy as np

from face3d_gui.arrays import Floats
from face3d_gui.compiled import compiled
from face3d_gui.geometry.face import image_axes
from face3d_gui.geometry.represent import normals

FIRST_TOLERANCE = 8.0  # mm. Later steps take theirs from the residual.
SETTLED = 0.02  # mm that a step moves the edge of the face.


@dataclass(frozen=True, eq=False)
class Target:
    """A range image made ready to be registered to."""

    depth: Floats
    pitch: float
    table: Floats  # Rows × columns × (normal, depth, weight).

    @classmethod
    def of(cls, depth: Floats, pitch: float, weights: Floats | None = None) -> "Target":
        weights = np.ones_like(depth) if weights is None else weights
        table = np.dstack([normals(depth, pitch), depth, weights]).astype(np.float32)
        return cls(depth, pitch, table)


def register(
    points: Floats, target: Target, start: Floats, iterations: int = 30
) -> tuple[Floats, Floats]:
    """The pose before each step and after the last, and the robust RMS distance in mm at each."""
    x, y = image_axes(target.pitch)
    poses, errors = np.empty((iterations + 1, 4, 4)), np.empty(iterations + 1)
    poses[0] = start
    points = np.require(points, np.float32, ("C", "W"))
    count = _iterate(points, target.table, x[0], y[0], float(target.pitch), poses, errors)
    return poses[:count], errors[:count]


@compiled
def _iterate(
    points: Floats,
    table: Floats,
    left: float,
    top: float,
    pitch: float,
    poses: Floats,
    errors: Floats,
) -> int:
    tolerance, motion = FIRST_TOLERANCE, np.inf
    system, at = np.empty((7, 8)), np.empty(5)
    for step in range(len(poses)):
        pose = poses[step]
        system[:] = 0
        squares = total = 0.0
        for n in range(len(points)):
            x, y, z = transformed(pose, points[n, 0], points[n, 1], points[n, 2])
            u, v = (x - left) / pitch, (top - y) / pitch
            if not (0 <= u < table.shape[1] - 1 and 0 <= v < table.shape[0] - 1):
                continue
            r, c = int(v), int(u)
            for k in range(5):
                upper = table[r, c, k] + (u - c) * (table[r, c + 1, k] - table[r, c, k])
                lower = table[r + 1, c, k] + (u - c) * (table[r + 1, c + 1, k] - table[r + 1, c, k])
                at[k] = upper + (v - r) * (lower - upper)
            distance = (z - at[3]) * at[2]
            if not (abs(distance) < 3 * tolerance and at[4] > 0):
                continue
            weight = at[4] * (1 - (distance / (3 * tolerance)) ** 2) ** 2
            add_pair(system, x, y, z, at[0], at[1], at[2], distance, weight)
            squares, total = squares + weight * distance**2, total + weight
        errors[step] = np.sqrt(squares / total) if total else 3 * tolerance
        if motion < SETTLED or step + 1 == len(poses):
            return step + 1
        tolerance = max(2 * errors[step], tolerance / 2, 0.3)
        poses[step + 1] = pose
        motion = advance(poses[step + 1], system, 6)
    return len(poses)


@compiled
def transformed(pose: Floats, x: float, y: float, z: float) -> tuple[float, float, float]:
    return (
        pose[0, 0] * x + pose[0, 1] * y + pose[0, 2] * z + pose[0, 3],
        pose[1, 0] * x + pose[1, 1] * y + pose[1, 2] * z + pose[1, 3],
        pose[2, 0] * x + pose[2, 1] * y + pose[2, 2] * z + pose[2, 3],
    )


ARM = 50.0  # mm. Turning and growing are measured by how far they move a point this far out.


@compiled
def add_pair(
    system: Floats,
    x: float,
    y: float,
    z: float,
    nx: float,
    ny: float,
    nz: float,
    distance: float,
    weight: float,
) -> None:
    """Add a point and its partner's plane to the normal equations for turn, shift and growth."""
    x, y, z = x / ARM, y / ARM, z / ARM
    growth = x * nx + y * ny + z * nz - distance / ARM  # So that shrinking gains nothing.
    row = (y * nz - z * ny, z * nx - x * nz, x * ny - y * nx, nx, ny, nz, growth, -distance)
    for i in range(7):
        share = weight * row[i]
        for j in range(8):
            system[i, j] += share * row[j]


@compiled
def advance(pose: Floats, system: Floats, unknowns: int) -> float:
    """Solve for six unknowns, or seven with growth, and move the pose. Returns the motion in mm."""
    # Damped, so that a plane or a sphere, which can slide freely, stays where it is.
    damping = 1e-4 * (system[3, 3] + system[4, 4] + system[5, 5]) + 1e-9
    for i in range(unknowns):
        system[i, i] += damping
    for i in range(unknowns):
        for k in range(unknowns):
            if k != i:
                factor = system[k, i] / system[i, i]
                for j in range(i, 8):
                    system[k, j] -= factor * system[i, j]
    motion = 0.0
    for i in range(7):
        system[i, 7] = system[i, 7] / system[i, i] if i < unknowns else 0.0
        motion += system[i, 7] ** 2
    a, b, c = system[0, 7] / (2 * ARM), system[1, 7] / (2 * ARM), system[2, 7] / (2 * ARM)
    twice, growth = 2 / (1 + a * a + b * b + c * c), np.exp(system[6, 7] / ARM)
    for j in range(4):  # Cayley's formula, which gives an exact rotation.
        x, y, z = pose[0, j], pose[1, j], pose[2, j]
        p, q, r = b * z - c * y, c * x - a * z, a * y - b * x
        pose[0, j] = growth * (x + twice * (p + b * r - c * q))
        pose[1, j] = growth * (y + twice * (q + c * p - a * r))
        pose[2, j] = growth * (z + twice * (r + a * q - b * p))
    for i in range(3):
        pose[i, 3] += system[3 + i, 7]
    return float(np.sqrt(motion))
