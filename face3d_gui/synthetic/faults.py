"""How a scanner spoils a perfect depth image."""

from functools import cache

import numpy as np

from face3d_gui.arrays import Array, Mask
from face3d_gui.synthetic.curves import bell, blob, ramp
from face3d_gui.synthetic.features import EYE_X, EYE_Y, brow_line
from face3d_gui.synthetic.head import Head, mean_bust
from face3d_gui.synthetic.lattice import undulation
from face3d_gui.synthetic.sensors import Faults, Scanner


def spoil(
    depth: Array, vertex: Array, head: Head, sensor: Scanner, faults: Faults, seed: int
) -> Array:
    """`depth` is in mm with 0 for missing, and `vertex` says what of the head each pixel sees."""
    # A stream for each fault, so that turning one off leaves the others as they were.
    noise, spikes, holes = np.random.default_rng(seed).spawn(3)
    seen = depth > 0
    down, across = np.gradient(depth)
    slope = np.hypot(down[seen], across[seen]) * sensor.camera.fx / depth[seen]
    distance, vertex = depth[seen], vertex[seen]
    hair = head.hair[vertex]
    lost = np.zeros(len(distance), bool)
    if faults.noise:
        spread = sensor.noise * (1 + 0.3 * np.minimum(slope, 4)) + 0.12 * hair
        distance += spread * noise.standard_normal(len(distance), np.float32)
    if faults.spikes:
        shiny = _per_vertex(_regions()["eyes"], head)[vertex]
        chance = spikes.uniform(0.3, 1.5) * (1e-4 + 0.02 * shiny + 4e-4 * hair + 4e-3 * (slope > 3))
        hit = np.flatnonzero(spikes.random(len(distance)) < chance)
        distance[hit] += spikes.choice([-1, 1], len(hit)) * spikes.uniform(4, 25, len(hit))
    if faults.holes:
        lost |= _dark_patches(head, holes)[vertex]
        lost |= holes.random(len(distance)) < ramp(slope, 3.5, 9)
    if faults.missing_nose:
        lost |= _per_vertex(_regions()["nose"], head)[vertex] > 0.37
    spoilt = np.zeros_like(depth)
    spoilt[seen] = np.where(lost, 0, distance)
    return spoilt


def _dark_patches(head: Head, rng: np.random.Generator) -> Mask:
    """The vertices that return too little light."""
    regions = _regions()
    darkness = rng.uniform(0.2, 1.3) * regions["eyes"] + rng.uniform(0, 0.8) * regions["brows"]
    darkness = _per_vertex(darkness, head) + rng.uniform(0.2, 0.5) * head.hair
    patches = _per_vertex(undulation(rng, 3, 4), head)
    dark: Mask = darkness * (1 + 0.4 * patches) > 0.9
    return dark


def _per_vertex(over_lattice: Array, head: Head) -> Array:
    return np.pad(over_lattice.ravel(), (0, len(head.points) - over_lattice.size))


@cache
def _regions() -> dict[str, Array]:
    x, y, z = mean_bust()
    x, front = np.abs(x), z > -70
    return {
        "eyes": front * blob(x, y, (EYE_X, EYE_Y), (6, 5)),
        "brows": front * bell(y, brow_line(x), 4) * bell(x, 32, 18),
        "nose": front * blob(x, y, (0, 6), (20, 24)),
    }
