"""A scan to a range image of its face, by `auto` or by one of the paper's four localizers."""

from dataclasses import dataclass, replace

import numpy as np

from face3d_gui.arrays import Floats
from face3d_gui.geometry.background import cluster
from face3d_gui.geometry.clean import Cleaned, clean
from face3d_gui.geometry.cloud import CELL, cloud_of
from face3d_gui.geometry.face import Fit, Localized, Marks, Quality, Sensor, Trace
from face3d_gui.geometry.front import front_view
from face3d_gui.geometry.image import range_image
from face3d_gui.geometry.match import Match
from face3d_gui.geometry.mirror import completed
from face3d_gui.geometry.place import NoFace, Placement, by_landmarks, by_search, sensor_position
from face3d_gui.geometry.quality import NO_FACE, grade
from face3d_gui.geometry.reference import target_for
from face3d_gui.geometry.refine import fit_to, fit_to_head, nose_tip
from face3d_gui.geometry.rigid import moved, origin_of, pose_at, sight_in
from face3d_gui.geometry.search import FOUND, refined, search
from face3d_gui.geometry.window import sensor_of, window_around
from face3d_gui.scans.scan import LANDMARKS, Scan
from face3d_gui.settings import Settings

NOISE_SMOOTHING = 2.4  # Times the mean filter, for a sensor with 1 mm of noise at 1 mm spacing.
MARGIN = 10.0  # mm around the crop, for the fit to move into.


@dataclass(frozen=True, eq=False)
class _View:
    """The cleaned surface around the face. A mesh or a cloud is seen from the front."""

    cleaned: Cleaned
    sensor: Sensor
    frame: Floats  # From the scan in mm to the cleaned grid.


def localize(
    scan: Scan, settings: Settings, reference: Floats | None = None, *, trace: bool = False
) -> Localized:
    """`reference` is the depth image that `icp` learnt; without one it uses the built-in face."""
    try:
        with np.errstate(invalid="ignore", over="ignore"):  # Missing points are NaN or infinite.
            return _localize(scan, settings, reference, trace)
    except NoFace as reason:
        return Localized(
            Quality("unusable", (str(reason),)),
            size_known=scan.in_mm,
            trace=Trace() if trace else None,
        )


def _localize(scan: Scan, settings: Settings, reference: Floats | None, trace: bool) -> Localized:
    method = settings.localization
    marked = method in ("md", "icp") or scan.marked_by_user >= set(LANDMARKS)
    clicked = "nose" in scan.marked_by_user
    if marked:
        placed = by_landmarks(scan)
    elif method == "br" and scan.is_grid and scan.in_mm and not clicked:
        placed = Placement(1.0, True, np.eye(4), ())
    else:
        placed = by_search(scan)
    if method == "auto" and placed.match and placed.match.score < FOUND and not clicked:
        quality = Quality("unusable", (NO_FACE,), {"match": placed.match.score})
        shown = Trace(marks=placed.marks) if trace else None
        return Localized(quality, None, placed.scale, placed.size_known, trace=shown)

    view, start, marks = _view(scan, placed, settings, method == "br" and not clicked)
    cleaned, from_view = view.cleaned, np.linalg.inv(view.frame)
    sensor = sensor_position(scan, origin_of(start))
    match = placed.match and replace(placed.match, pose=placed.match.pose @ from_view)
    match = match or _match(cleaned, start, sensor, aligned=method != "br")

    pose, fit = start, None
    if method == "auto":
        fit = fit_to_head(cleaned, start, settings)
    elif method == "icp":
        fit = fit_to(target_for(reference, settings.pitch), cleaned, start, settings.icp_iterations)
    if fit:
        pose = fit.poses[-1]
    if clicked:
        nose = moved(scan.landmarks["nose"] * placed.scale, view.frame)
    else:
        nose = origin_of(pose) if method == "br" else nose_tip(cleaned, pose)
    if method in ("nt", "br"):
        pose = pose_at(nose)

    face = range_image(cleaned, pose, view.sensor, settings)
    if not face.seen.any():
        raise NoFace("no face: there is no surface where it should be")
    if method == "auto":
        face = completed(face, sight_in(pose, sensor), settings)
    nose = moved(nose, from_view)
    x, y, z = (scan.to_file @ np.append(nose / placed.scale, 1))[:3].tolist()
    return Localized(
        grade(face, pose, match, sensor, fit.errors[-1] if fit else None),
        face,
        placed.scale,
        placed.size_known,
        pose @ view.frame,
        (x, y, z),
        _trace(view, marks, nose, fit, settings) if trace else None,
    )


def _view(
    scan: Scan, placed: Placement, settings: Settings, by_clusters: bool
) -> tuple[_View, Floats, tuple[Marks, ...]]:
    """With the pose in it to start from, and the marks so far."""
    grid = scan.points if placed.scale == 1 else scan.points * placed.scale
    frame, own, marks = np.eye(4), None, placed.marks
    reach = settings.crop_radius + MARGIN
    if not scan.is_grid:
        as_given = scan.oriented_by_user and settings.localization in ("nt", "br")
        frame = pose_at(origin_of(placed.pose)) if as_given else placed.pose
        grid, own = front_view(
            moved(grid, frame), scan.triangles, reach, settings.pitch / 2, scan.synthetic
        )
    start = placed.pose @ np.linalg.inv(frame)
    if by_clusters:
        clusters = cluster(grid)
        start = pose_at(clusters.centre())
        back = np.linalg.inv(frame)
        marks = tuple(replace(m, points=moved(m.points, back)) for m in clusters.marks())
        grid = clusters.without_body(window_around(grid, origin_of(start), reach))
    window = window_around(grid, origin_of(start), reach)
    sensor = sensor_of(window, origin_of(start), scan.synthetic)
    if not sensor.spacing:
        raise NoFace("no face: there is no surface where it should be")
    own, smoothing = own or sensor, settings.smoothing
    if settings.localization == "auto":
        smoothing *= max(1, NOISE_SMOOTHING * float(np.sqrt(own.noise * own.spacing)))
    cleaned = clean(window, sensor, settings, smoothing)
    return _View(cleaned, own, frame), start, marks


def _match(
    cleaned: Cleaned, start: Floats, sensor: Floats | None, *, aligned: bool
) -> Match | None:
    """How like a face the surface is, for the localizers that didn't search for one."""
    stride = max(1, int(0.6 * CELL / cleaned.spacing))
    sample = np.s_[::stride, ::stride]
    cloud = cloud_of(cleaned.points[sample][cleaned.measured[sample]], cleaned.spacing)
    if aligned:
        return next(iter(refined(cloud, start[None], sensor)), None)
    return next(iter(search(cloud, sensor, upright=True)), None)


def _trace(
    view: _View, marks: tuple[Marks, ...], nose: Floats, fit: Fit | None, settings: Settings
) -> Trace:
    back = np.linalg.inv(view.frame)
    stages = tuple(replace(s, points=moved(s.points, back)) for s in view.cleaned.stages())
    marks += (Marks("Nose tip", "chosen", nose[None]),)
    if settings.localization == "nt":
        marks += (Marks("Crop", "sphere", nose[None], radius=settings.crop_radius),)
    return Trace(stages, marks, fit and replace(fit, poses=fit.poses @ view.frame))
