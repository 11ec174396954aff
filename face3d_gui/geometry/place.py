"""A first answer to where the face is and how large, from landmarks or from a search."""

from dataclasses import dataclass

import numpy as np

from face3d_gui.arrays import Floats
from face3d_gui.geometry.clean import mean_filter
from face3d_gui.geometry.cloud import CELL, Cloud, cloud_of, spacing_between
from face3d_gui.geometry.face import Marks
from face3d_gui.geometry.match import Match
from face3d_gui.geometry.mesh import area_normals, sample_surface
from face3d_gui.geometry.rigid import FORWARD, moved, rigid_fit
from face3d_gui.geometry.search import FOUND, LIKELY, refined, search
from face3d_gui.geometry.units import extent_of, settle, trial_scales
from face3d_gui.geometry.window import middle, spacing_of
from face3d_gui.scans.scan import LANDMARKS, Scan
from face3d_gui.synthetic.head import MEAN_LANDMARKS

COARSEST = 14.0  # mm between points, beyond which no face can be made out.
SMOOTHING = 7.0  # mm. Noise would hide the relief by which a face is known.
FEWEST_POINTS = 50
KEPT_MATCHES, SHOWN_CANDIDATES = 20, 8


class NoFace(Exception):
    """Ends a localization. The message is a quality problem."""


@dataclass(frozen=True, eq=False)
class Placement:
    scale: float
    size_known: bool
    pose: Floats  # Rigid, from the scan in mm to the face's frame.
    marks: tuple[Marks, ...]
    match: Match | None = None  # If a search was made.


def sensor_position(scan: Scan, centre: Floats) -> Floats | None:
    """Where the surface around `centre`, in mm, was seen from. None for a mesh or a cloud."""
    if not scan.is_grid:
        return None
    distance = float(np.linalg.norm(centre))
    from_origin = distance > 200 and -centre[2] > 0.6 * distance
    return np.zeros(3) if from_origin else centre + 1e6 * FORWARD


def by_landmarks(scan: Scan) -> Placement:
    if missing := [name.replace("_", " ") for name in LANDMARKS if name not in scan.landmarks]:
        raise NoFace(
            f"no landmarks: md and icp need the {', '.join(missing)} marked; "
            "mark them, or use auto, which needs none"
        )
    marked = np.array([scan.landmarks[name] for name in LANDMARKS], np.float64)
    mean = np.array([MEAN_LANDMARKS[name] for name in LANDMARKS])
    spread = float(np.linalg.norm(marked - marked.mean(0)))
    if not 0 < spread < np.inf:
        raise NoFace("no landmarks: the four marks aren't four different places")
    average = float(np.linalg.norm(mean - mean.mean(0))) / spread
    scale, known = (1.0, True) if scan.in_mm else settle(average)
    marked *= scale
    pose = rigid_fit(marked, mean)
    residuals = np.linalg.norm(moved(marked, pose) - mean, axis=1)
    captions = tuple(
        f"{name.replace('_', ' ')}: {residual:.1f} mm"
        for name, residual in zip(LANDMARKS, residuals, strict=True)
    )
    return Placement(scale, known, pose, (Marks("Landmarks", "landmarks", marked, captions),))


class _Surface:
    """A scan that can be made into a cloud at any scale."""

    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        self.spacing = spacing_of(scan.points) if scan.is_grid else 0.0
        points = self._sampled(1.0) if scan.in_mm else scan.points.reshape(-1, 3)
        self.points = points[np.isfinite(points[:, 0] + points[:, 1] + points[:, 2])]
        if len(self.points) < FEWEST_POINTS:
            raise NoFace(f"no face: the scan has only {len(self.points)} points")
        self.extent = 1.0 if scan.is_grid and scan.in_mm else extent_of(self.points)
        if not self.extent:
            raise NoFace("no face: the scan's points are all in one place")
        self.triangles = (
            scan.triangles if scan.triangles is not None and len(scan.triangles) else None
        )
        if self.triangles is not None:
            areas = np.linalg.norm(area_normals(scan.points, self.triangles), axis=1)
            self.spacing = float(np.sqrt(2 * middle(areas)))
        elif not self.spacing:
            self.spacing = spacing_between(self.points, self.extent)

    def _sampled(self, scale: float) -> Floats:
        if not (self.scan.is_grid and self.spacing):
            return self.scan.points.reshape(-1, 3)
        stride = max(1, int(0.6 * CELL / (self.spacing * scale)))
        width = SMOOTHING / (stride * self.spacing * scale)
        return mean_filter(self.scan.points[::stride, ::stride], min(width, 5), 30 / scale).reshape(
            -1, 3
        )

    def cloud(self, scale: float) -> Cloud:
        if self.triangles is not None:
            return cloud_of(sample_surface(self.scan.points * scale, self.triangles, 0.6 * CELL))
        points = self.points if self.scan.in_mm else self._sampled(scale)
        # In a room the usual spacing is the far wall's, and the face is sampled more finely.
        return cloud_of(points * scale, 0.0 if self.extent * scale > 1500 else self.spacing * scale)

    def sensor(self, scale: float) -> Floats | None:
        sample = self.points[:: max(1, len(self.points) // 200)]
        return sensor_position(self.scan, sample.mean(0) * scale)

    def search(self, scale: float) -> list[Match]:
        scan = self.scan
        return search(
            self.cloud(scale),
            self.sensor(scale),
            upright=scan.is_grid or scan.oriented_by_user,
            nose=scan.landmarks["nose"] * scale if "nose" in scan.marked_by_user else None,
        )

    def rescaled(self, matches: list[Match], old: float, new: float) -> list[Match]:
        """Matches that were made at one scale, fitted again at another."""
        poses = np.array([match.pose for match in matches[:KEPT_MATCHES]])
        poses[:, :3, :3] *= old / new
        again = refined(self.cloud(new), poses, self.sensor(new))
        return sorted(again, key=lambda match: -match.score)


def by_search(scan: Scan) -> Placement:
    """The likeliest face, however unlikely: the caller judges its match."""
    surface = _Surface(scan)
    scale, known, matches = (1.0, True, surface.search(1.0)) if scan.in_mm else _any_size(surface)
    if not matches:
        raise NoFace("no face: nothing in the scan is shaped like one")
    return Placement(scale, known, matches[0].rigid, _candidates(matches), matches[0])


def _any_size(surface: _Surface) -> tuple[float, bool, list[Match]]:
    """The mm per unit, whether they are a known unit's, and the matches at that scale."""
    scale, matches = 1.0, list[Match]()
    for trial in trial_scales(surface.extent, mesh=surface.triangles is not None):
        found = surface.search(trial) if surface.spacing * trial < COARSEST else []
        if found and found[0].score > 0.75 * FOUND:
            # Sampling and scoring are made for a face of about the right size.
            better = trial / found[0].size
            found = surface.rescaled(found, trial, better)
            if found and (not matches or found[0].score > matches[0].score):
                scale, matches = better, found
        if matches and matches[0].score >= LIKELY:
            break
    if not matches or matches[0].score < FOUND:
        raise NoFace("no face: nothing in the scan is shaped like one, at any size")
    settled, known = settle(scale / matches[0].size)
    return settled, known, surface.rescaled(matches, scale, settled)


def _candidates(matches: list[Match]) -> tuple[Marks, ...]:
    shown: list[Match] = []
    for match in matches:
        if all(np.linalg.norm(match.nose - other.nose) > 10 for other in shown):
            shown.append(match)
    shown = shown[:SHOWN_CANDIDATES]
    noses = np.array([match.nose for match in shown])
    return (Marks("Candidates", "candidates", noses, tuple(f"{m.score:.2f}" for m in shown)),)
