"""Haircuts, as a thickness over the scalp."""

from dataclasses import dataclass

import numpy as np

from face3d_gui.arrays import Array
from face3d_gui.synthetic.curves import bell, ramp, spline
from face3d_gui.synthetic.lattice import ANGLE, ARC, CROWN, Y, undulation


@dataclass(frozen=True)
class Haircut:
    thickness: float = 9.0
    hairline: float = 103.0  # Its y over the nose.
    parting: float = 0.35  # Its angle from the midline.
    sweep: float = 6.0  # How far the fringe falls on the side away from the parting.
    ends: float | None = None  # The y down to which long hair hangs.


def random_haircut(rng: np.random.Generator) -> Haircut:
    long = rng.random() < 0.4
    return Haircut(
        thickness=rng.uniform(9, 14) if long else rng.uniform(4, 13),
        hairline=rng.uniform(98, 114),
        parting=rng.uniform(-0.5, 0.5),
        sweep=rng.uniform(0, 18),
        ends=rng.uniform(-85, -30) if long else None,
    )


def grow(bust: Array, cut: Haircut, rng: np.random.Generator) -> tuple[Array, Array]:
    """How hair moves each point of the lattice, and where there is hair."""
    top = cut.hairline
    line = [(-0.4, top - 1), (0, top), (0.4, top - 1), (0.7, top - 9), (0.95, 76)]
    if cut.ends is None:
        line += [(1.15, 56), (1.35, 30), (1.5, 32), (1.7, 50), (1.95, 28), (2.2, -8)]
        line += [(2.6, -25), (np.pi, -28)]
    else:
        line += [(1.1, 42), (1.25, 0), (1.4, cut.ends + 14), (1.6, cut.ends), (1.8, cut.ends)]
        line += [(2.2, cut.ends), (np.pi, cut.ends - 5)]
    fringe = cut.sweep * bell(ANGLE, -float(np.sign(cut.parting)) * 0.4, 0.45)
    edge = spline(np.abs(ANGLE), line)[0] - fringe
    slope = np.gradient(edge[0], ARC[0])
    edge = edge + 0.8 * undulation(rng, 4, 200)[:1]
    # The distance from the hairline, so that hair thickens as gently at the temples as on top.
    inside = (Y - edge) / np.hypot(1, slope)
    cover = ramp(inside, -2, 14)

    fade = ramp(Y, CROWN, CROWN - 14)  # All columns meet at the crown.
    locks = _combed(0.9 * undulation(rng, 3, 45) + 0.9 * undulation(rng, 12, 45), cut.parting)
    parting = 0.45 * bell(ANGLE, cut.parting, 0.06)
    thickness = cut.thickness * (0.45 + 0.55 * ramp(Y, 20, 115) - fade * parting)
    thickness += fade * 0.9 * locks
    outward = bust - np.array([0, 0, -112], np.float32)[:, None, None]
    outward[1] = np.maximum(Y - 62, 0) * 1.2
    outward /= np.linalg.norm(outward, axis=0)
    if cut.ends is not None:  # It hangs straight from the widest part of the skull.
        reach = np.hypot(bust[0], bust[2] + 112)
        widest = reach[np.abs(Y - 45).argmin()]
        thickness += ramp(Y, 70, 30) * (9 + 0.75 * (widest - reach) + 0.6 * locks)
        cover = cover * (0.6 + 0.4 * ramp(inside, 0, 32))  # The ends curl under.
    return outward * thickness * cover, inside > 0


def _combed(strands: Array, parting: float) -> Array:
    """Bend strands that hang straight so that they sweep away from the parting."""
    aside = np.tanh(2 * (ANGLE - parting)) * bell(ANGLE, 0, 1.4)
    sources = ANGLE - 0.35 * aside * np.clip((CROWN - Y) / 60, 0, 1.2)
    rows = zip(sources, strands, strict=True)
    return np.array([np.interp(source, ANGLE[0], row) for source, row in rows], np.float32)
