"""Finding a face in a cloud in mm: waves of guesses, from the likeliest, until one is certain."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from face3d_gui.arrays import Floats
from face3d_gui.geometry.cloud import Cloud, neighbourhoods, thinned
from face3d_gui.geometry.match import Match, try_poses
from face3d_gui.geometry.rigid import turned

FOUND = 0.2  # The least score of a face.
CERTAIN = 0.36  # A score that nothing but a face reaches, so that the search can end.
ON_ITS_SIDE = 0.7  # What is left of the score of a face that isn't upright where it should be.
TIP_RADIUS = 22.0  # mm: the scale at which a nose stands out.
FINALISTS = 10
CLICK_ERROR = 20.0  # mm from a clicked nose tip that a match may put its own.
UPRIGHT = np.array([turned(*a) for a in product((0, -40, 40, -80, 80), (0, -35, 35))])
ROLLS = np.array([turned(0, 0, roll) for roll in range(0, 360, 45)])


def search(
    cloud: Cloud, sight: Floats, *, upright: bool, nose: Floats | None = None
) -> list[Match]:
    """The best matches, best first.

    `upright` says that y is probably up and z toward the viewer. `nose` is a given nose tip.
    """
    matches: list[Match] = []
    for poses, enough in _waves(cloud, upright, nose):
        poses, scores = try_poses(cloud, poses, sight, rough=True)
        for match in refined(cloud, poses[np.argsort(-scores, kind="stable")[:FINALISTS]], sight):
            if nose is None or np.linalg.norm(match.nose - nose) < CLICK_ERROR:
                fallen = upright and match.rigid[1, 1] < 0.4
                matches.append(Match(match.pose, match.score * (ON_ITS_SIDE if fallen else 1)))
        matches.sort(key=lambda match: -match.score)
        if matches and matches[0].score >= enough:
            break
    return matches


def refined(cloud: Cloud, poses: Floats, sight: Floats) -> list[Match]:
    poses, scores = try_poses(cloud, poses, sight, rough=False)
    return [Match(p, score) for p, score in zip(poses, scores.tolist(), strict=True) if score > 0]


def _waves(cloud: Cloud, upright: bool, nose: Floats | None) -> Iterator[tuple[Floats, float]]:
    """Guessed poses, each lot with the score that makes the later ones needless."""
    tips, directions = _tips(cloud, nose)
    if upright:
        yield _poses(tips[:3, None], UPRIGHT[None, :1]), CERTAIN
        likely = directions @ UPRIGHT[:, 2].T > 0.4
        yield _poses(tips[:, None], UPRIGHT[None])[likely.ravel()], (FOUND + CERTAIN) / 2
        if nose is None:
            yield _noseless(cloud), 1.15 * FOUND
    yield _poses(tips[:, None], ROLLS[None] @ _facing(directions)[:, None]), CERTAIN


def _tips(cloud: Cloud, nose: Floats | None) -> tuple[Floats, Floats]:
    """The points that stand out most from those around them, and the way that each points."""
    points = cloud.points
    if nose is None:
        counts, offsets, normals = neighbourhoods(thinned(points, 8.0), points, TIP_RADIUS)
        # An edge is off centre too, but only a tip also stands out of its neighbours' plane.
        height = np.linalg.norm(offsets, axis=1) + np.abs((offsets * normals).sum(1))
        height[counts < 7] = 0
        tips = _peaks(points, height, 24 + len(points) // 400)
    else:
        tips = nose[None].astype(np.float32)
    inward = neighbourhoods(points, tips, 2 * TIP_RADIUS)[1]
    return tips, -inward / (np.linalg.norm(inward, axis=1, keepdims=True) + 1e-9)


def _peaks(points: Floats, height: Floats, count: int) -> Floats:
    ranked = points[np.argsort(-height, kind="stable")[: 25 * count]]
    peaks = []
    while len(ranked) and len(peaks) < count:
        peaks.append(ranked[0])
        ranked = ranked[((ranked - ranked[0]) ** 2).sum(1) > 18**2]
    return np.array(peaks, np.float32).reshape(-1, 3)


def _noseless(cloud: Cloud) -> Floats:
    """Guesses all over whatever is as round as a head, for a nose that is blunt or missing."""
    spots = thinned(cloud.points, 22.0)
    _, offsets, normals = neighbourhoods(thinned(cloud.points, 12.0), spots, 60.0)
    bulge = -(offsets * normals).sum(1) * np.sign(normals[:, 2])
    best = np.argsort(-bulge, kind="stable")[:60]
    forward = normals[best] * np.sign(normals[best, 2:])
    likely = forward @ UPRIGHT[:, 2].T > 0.75
    tips = spots[best, None] + 12 * UPRIGHT[None, :, 2]
    return _poses(tips, UPRIGHT[None])[likely.ravel()]


def _facing(directions: Floats) -> Floats:
    """For each direction, some rotation that has it as forward."""
    across = np.cross(np.eye(3)[np.abs(directions).argmin(1)], directions)
    across /= np.linalg.norm(across, axis=1, keepdims=True) + 1e-9
    return np.stack([across, np.cross(directions, across), directions], axis=1)


def _poses(noses: Floats, rotations: Floats) -> Floats:
    shifts = -(rotations @ noses[..., None])
    poses = np.zeros((*shifts.shape[:2], 4, 4))
    poses[..., :3, :3], poses[..., :3, 3:], poses[..., 3, 3] = rotations, shifts, 1
    return poses.reshape(-1, 4, 4)
