"""Depth images of synthetic people, with the truth about each."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from face3d_gui.arrays import Array, Floats
from face3d_gui.scans.scan import Camera, Point
from face3d_gui.synthetic.curves import ramp
from face3d_gui.synthetic.expressions import EXPRESSIONS
from face3d_gui.synthetic.faults import spoil
from face3d_gui.synthetic.head import make_head
from face3d_gui.synthetic.raster import project, rasterize
from face3d_gui.synthetic.sensors import (
    COARSE,
    FINE,
    LASER,
    NO_FAULTS,
    USUAL_FAULTS,
    Faults,
    Scanner,
)
from face3d_gui.synthetic.streams import stream

__all__ = ["COARSE", "FINE", "LASER", "NO_FAULTS", "Capture", "Faults", "capture", "rotation"]

_NECK = np.array([0, -30, -120], np.float32)  # The head turns about this point.


@dataclass(frozen=True, eq=False)
class Capture:
    depth: Array  # uint16 in the camera's units, 0 where missing.
    camera: Camera
    pixel_marks: dict[str, tuple[float, float]]  # Column, row; exact.
    nose_tip: Point  # mm: x right, y up, z toward the viewer.
    pose: Point  # Yaw, pitch and roll in degrees, as `rotation` takes them.
    expression: str

    def save(self, path: Path) -> Path:
        notes = PngImagePlugin.PngInfo()
        notes.add_text("Source", "face3d synthetic")
        Image.fromarray(self.depth).save(path, "PNG", pnginfo=notes, compress_level=1)
        return path


def rotation(pose: Point) -> Floats:
    """Right-handed turns about y (yaw), x (pitch) and z (roll), with roll applied first.

    Positive yaw looks to the subject's left, and positive pitch down.
    """
    (cy, cp, cr), (sy, sp, sr) = np.cos(np.radians(pose)), np.sin(np.radians(pose))
    yaw = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    pitch = np.array([[1, 0, 0], [0, cp, -sp], [0, sp, cp]])
    roll = np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
    return np.asarray(yaw @ pitch @ roll, np.float32)


def capture(
    person: int | None,
    shot: int = 0,
    *,
    seed: int = 0,
    expression: str | None = None,
    pose: Point | None = None,
    sensor: Scanner = LASER,
    faults: Faults = USUAL_FAULTS,
) -> Capture:
    """Scan a person, each `shot` on another day.

    Expression and pose are random unless given, but shot 0 is neutral and near frontal.
    """
    rng = stream(seed, person, "shot", shot)
    expressive, choice = rng.random() < 0.45 and shot > 0, rng.integers(1, len(EXPRESSIONS))
    turns = rng.standard_normal(3).clip(-2.2, 2.2) * (7, 5, 3) * (1 if shot else 0.25)
    yaw, pitch, roll = map(float, turns if pose is None else pose)
    expression = expression or EXPRESSIONS[choice if expressive else 0]
    head = make_head(person, expression, session=shot, seed=seed)

    place = rng.uniform(-1, 1, 3) * (10, 8, 0.04 * sensor.distance)
    place += _NECK + np.array([0, -5, -sensor.distance])
    marks = np.array(list(head.landmarks.values()))
    points, marks = (
        _posed(part, (yaw, pitch, roll), faults.moved) + place.astype(np.float32)
        for part in (head.points, marks)
    )
    depth, vertex = rasterize(points, head.triangles, sensor.camera)
    depth = spoil(depth, vertex, head, sensor, faults, int(rng.integers(2**63)))
    units_per_step = round(sensor.depth_step * sensor.units_per_mm)
    x, y, z = dict(zip(head.landmarks, marks.tolist(), strict=True))["nose"]
    pixels = zip(head.landmarks, project(marks, sensor.camera).tolist(), strict=True)
    return Capture(
        (np.rint(depth / sensor.depth_step) * units_per_step).astype(np.uint16),
        sensor.camera,
        {name: (column, row) for name, (column, row, _) in pixels},
        (x, y, z),
        (yaw, pitch, roll),
        expression,
    )


def _posed(points: Floats, pose: Point, moved: bool) -> Array:
    """Points about the neck's pivot. The shoulders follow the head's yaw only in part."""
    height = points[:, 1:2]
    points = points - _NECK
    if moved:
        jerked = points @ rotation((9, 3, 0)).T
        points = points + (jerked - points) * ramp(height, 22, -18)
    yaw = pose[0]
    # A neck twists only so far: past that, the person has turned round.
    body = points @ rotation((yaw - 0.7 * float(np.clip(yaw, -45, 45)), 0, 0)).T
    posed: Array = body + (points @ rotation(pose).T - body) * ramp(height, -150, -92)
    return posed
