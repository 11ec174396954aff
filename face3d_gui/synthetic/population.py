"""A data set of synthetic people on disk: scans, a manifest and the camera."""

import csv
import json
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from face3d_gui.scans.scan import LANDMARKS
from face3d_gui.synthetic.sensors import LASER, Scanner
from face3d_gui.synthetic.streams import stream

_MARK_COLUMNS = tuple(f"{name}_{axis}" for name in LANDMARKS for axis in ("col", "row"))
_COLUMNS = ("path", "subject", "set", "expression", "date", *_MARK_COLUMNS, "synthetic")
_SEMESTERS = (date(2025, 9, 15), date(2026, 2, 2))
_SEMESTER_DAYS = 84


def subject_name(person: int) -> str:
    return f"Synthetic {person + 1:02d}"


def write_person(
    folder: Path, person: int, scans: int, part: str, seed: int = 0, sensor: Scanner = LASER
) -> list[dict[str, str]]:
    """Write a person's scans under `folder`/`part`, and return their rows for the manifest."""
    from face3d_gui.synthetic.scanner import capture  # Brings in Numba.

    name = f"synthetic-{person + 1:02d}"
    (folder / part / name).mkdir(parents=True, exist_ok=True)
    days = np.sort(stream(seed, person, "dates").integers(_SEMESTER_DAYS, size=scans))
    rows = []
    for shot, day in enumerate(days.tolist()):
        scan = capture(person, shot, seed=seed, sensor=sensor)
        path = f"{part}/{name}/{name}-{shot + 1:02d}.png"
        scan.save(folder / path)
        taken = _SEMESTERS[2 * shot // scans] + timedelta(day)
        marks = (str(round(value)) for mark in LANDMARKS for value in scan.pixel_marks[mark])
        values = (path, subject_name(person), part, scan.expression, str(taken), *marks, "yes")
        rows.append(dict(zip(_COLUMNS, values, strict=True)))
    return rows


def write_manifest(folder: Path, rows: Sequence[dict[str, str]], sensor: Scanner = LASER) -> Path:
    """Write manifest.csv, whose path is returned, and intrinsics.json."""
    camera = sensor.camera
    intrinsics = {
        "width": camera.width,
        "height": camera.height,
        "intrinsic_matrix": [camera.fx, 0, 0, 0, camera.fy, 0, camera.cx, camera.cy, 1],
        "depth_scale": camera.units_per_metre,
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "intrinsics.json").write_text(json.dumps(intrinsics, indent=1), encoding="utf-8")
    manifest = folder / "manifest.csv"
    with manifest.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, _COLUMNS)
        writer.writeheader()
        writer.writerows(rows)
    return manifest


def write_population(
    folder: Path,
    train: tuple[int, int] = (24, 4),
    evaluation: tuple[int, int] = (8, 4),
    seed: int = 0,
    sensor: Scanner = LASER,
) -> Path:
    """Each part is (people, scans of each), and training people are numbered first."""
    people = [(train[1], "train")] * train[0] + [(evaluation[1], "eval")] * evaluation[0]
    rows = [
        row
        for person, (scans, part) in enumerate(people)
        for row in write_person(folder, person, scans, part, seed, sensor)
    ]
    return write_manifest(folder, rows, sensor)
