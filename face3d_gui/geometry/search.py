"""Finding a face in a cloud in mm: waves of guesses, from the likeliest, until one is certain."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from face3d_gui.arrays import Floats
from face3d_gui.geometry.candidates import around_point, bulges, heads, nose_tips, pointing
from face3d_gui.geometry.cloud import Cloud
from face3d_gui.geometry.match import Match, try_poses
from face3d_gui.geometry.rigid import turned

FOUND = 0.2  # The least score of a face.
LIKELY = 0.28  # Nothing but a face scores this.
CERTAIN = 0.36  # A face that scores this has no better pose to be found.
ON_ITS_SIDE = 0.7  # What is left of the score of a face that isn't upright where it should be.
FINALISTS = 10
CLICK_ERROR = 20.0  # mm from a clicked nose tip that a match may put its own.
UPRIGHT = np.array([turned(*a) for a in product((0, -40, 40, -80, 80), (0, -35, 35))])
ROLLS = np.array([turned(0, 0, roll) for roll in range(0, 360, 45)])


def search(
    cloud: Cloud, sensor: Floats | None, *, upright: bool, nose: Floats | None = None
) -> list[Match]:
    """The best matches, best first.

    `sensor` is where the surface was seen from, if that is known. `upright` says that y is
    probably up and z toward the viewer. `nose` is a nose tip that was clicked.
    """
    matches: list[Match] = []
    for head in heads(cloud) if nose is None else [around_point(cloud, nose)]:
        for poses, enough in _waves(head, upright, nose):
            poses, scores = try_poses(head, poses, sensor, rough=True)
            finalists = poses[np.argsort(-scores, kind="stable")[:FINALISTS]]
            for match in refined(head, finalists, sensor):
                if nose is None or np.linalg.norm(match.nose - nose) < CLICK_ERROR:
                    fallen = upright and match.rigid[1, 1] < 0.4
                    matches.append(Match(match.pose, match.score * (ON_ITS_SIDE if fallen else 1)))
            matches.sort(key=lambda match: -match.score)
            if matches and matches[0].score >= enough:
                break
        if matches and matches[0].score >= LIKELY:
            break
    return matches


def refined(cloud: Cloud, poses: Floats, sensor: Floats | None) -> list[Match]:
    poses, scores = try_poses(cloud, poses, sensor, rough=False)
    return [Match(p, score) for p, score in zip(poses, scores.tolist(), strict=True) if score > 0]


def _waves(cloud: Cloud, upright: bool, nose: Floats | None) -> Iterator[tuple[Floats, float]]:
    """Guessed poses, each lot with the score that makes the later ones needless."""
    tips = nose_tips(cloud) if nose is None else nose[None].astype(np.float32)
    if upright:
        yield _poses(tips[:3, None], UPRIGHT[None, :1]), CERTAIN
    directions = pointing(cloud, tips)
    if upright:
        likely = directions @ UPRIGHT[:, 2].T > 0.4
        yield _poses(tips[:, None], UPRIGHT[None])[likely.ravel()], LIKELY
    if upright and nose is None:  # For a nose that is blunt or missing.
        spots, normals = bulges(cloud)
        likely = normals @ UPRIGHT[:, 2].T > 0.75
        yield (
            _poses(spots[:, None] + 12 * UPRIGHT[:, 2], UPRIGHT[None])[likely.ravel()],
            1.15 * FOUND,
        )
    rolled = ROLLS @ _facing(directions)[:, None]
    yield _poses(tips[:, None], rolled), LIKELY
    if not upright:  # A nose seen from one side seems to point to the other.
        for sideways in (turned(45), turned(-45)):
            yield _poses(tips[:, None], sideways @ rolled), LIKELY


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
