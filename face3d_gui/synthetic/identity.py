"""What makes one person's head differ from another's, and from their own on another day."""

from dataclasses import fields

import numpy as np

from face3d_gui.arrays import Array
from face3d_gui.synthetic.curves import bell, ramp
from face3d_gui.synthetic.features import Features
from face3d_gui.synthetic.lattice import ANGLE, ARC, Y, undulation

# A region and its mirror image: where (arc, y), how large, and the spread of its x, y, z in mm.
_TRAITS = {
    "forehead slope": (0, 105, 80, 45, 0, 2, 3.5),
    "forehead bosses": (28, 82, 22, 20, 0, 0, 1.2),
    "temples": (75, 60, 35, 35, 2.2, 0, 1),
    "glabella": (0, 53, 14, 11, 0, 0, 1.1),
    "brows": (35, 54, 24, 11, 0, 1.3, 1.2),
    "eyes": (33, 35, 21, 19, 1.5, 1.3, 1.6),
    "outer eye corners": (48, 35, 12, 13, 0.8, 1.0, 0.9),
    "nasion": (0, 39, 11, 11, 0, 1.2, 1.5),
    "nose hump": (0, 21, 10, 11, 0, 0, 1.2),
    "nose": (0, 3, 19, 21, 0, 1.4, 1.8),
    "nose tip": (0, -1, 11, 12, 0, 1.0, 1.1),
    "nose tip's width": (7, 0, 7, 10, 0.7, 0, 0),
    "nostril wings": (17, -4, 11, 12, 1.3, 0.8, 0.8),
    "cheekbones": (58, 12, 26, 22, 2, 1.5, 1.8),
    "cheeks": (45, -18, 22, 24, 1.6, 0, 2),
    "under the eyes": (28, 15, 14, 12, 0, 0, 1),
    "midface": (0, -10, 50, 35, 0, 0, 1.8),
    "mouth": (0, -32, 32, 18, 0, 1.5, 1.7),
    "mouth corners": (26, -32, 14, 13, 1.8, 0.7, 0.9),
    "lower lip": (0, -42, 22, 10, 0, 0, 0.9),
    "lower jaw": (0, -70, 70, 32, 0, 2.6, 2.6),
    "chin": (0, -65, 22, 14, 0, 1, 1.6),
    "chin's width": (22, -66, 18, 18, 1.8, 0.8, 1),
    "jaw angles": (105, -42, 45, 32, 3, 2.5, 0),
    "neck": (125, -90, 80, 40, 3, 0, 0),
    "back of the head": (250, 60, 90, 70, 0, 0, 4),
    "shoulders": (125, -190, 80, 60, 10, 5, 0),
}
_DRIFTING = ("brows", "cheeks", "under the eyes", "mouth corners", "lower lip", "jaw angles")


def _scores(rng: np.random.Generator, *shape: int) -> Array:
    """Standard scores, without the extremes that would make a caricature."""
    return rng.standard_normal(shape, np.float32).clip(-2.2, 2.2)


def random_features(rng: np.random.Generator) -> Features:
    spread = {"socket_depth": 0.1, "ridge_width": 0.07, "nostril_wings": 0.07, "eye_opening": 0.12}
    spread |= {"upper_lip": 0.2, "lower_lip": 0.2, "chin": 0.22}
    names = [field.name for field in fields(Features)]
    scores = zip(names, _scores(rng, len(names)).tolist(), strict=True)
    return Features(**{name: 1 + spread.get(name, 0.35) * score for name, score in scores})


def reshape(bust: Array, rng: np.random.Generator) -> Array:
    """A person's own proportions, asymmetry and small undulations of the skin."""
    bust = bust + _traits(rng, tuple(_TRAITS))
    bust += _swelling(0.7 * undulation(rng, 30, 30) + 0.25 * undulation(rng, 12, 12))
    bust[0] += 0.8 * _scores(rng, 1) * bell(ARC, 0, 16) * bell(Y, 2, 24)  # A crooked nose.
    scale = 1 + 0.03 * _scores(rng, 1) + 0.017 * _scores(rng, 3, 1, 1)
    scaled: Array = bust * scale
    return scaled


def drift(rng: np.random.Generator) -> Array:
    """A day's change: weight, sleep, and how the face is held."""
    skin = _swelling(0.3 * undulation(rng, 24, 24) + 0.12 * undulation(rng, 10, 10))
    change: Array = 0.3 * _traits(rng, _DRIFTING) + skin
    return change


def _traits(rng: np.random.Generator, names: tuple[str, ...]) -> Array:
    table = np.array([_TRAITS[name] for name in names], np.float32)
    arc, y, across, down = table.T[:4, :, None]
    left, right = bell(ARC, arc, across), bell(ARC, -arc, across)
    both = (left + right) / (1 + bell(arc, -arc, across))
    amounts = table.T[4:] * _scores(rng, 3, len(names))
    rows = bell(Y.T, y, down).T * amounts[:, None, :]
    moves: Array = rows @ np.stack([left - right, both, both])
    return moves


def _swelling(amount: Array) -> Array:
    amount = amount * ramp(Y, 140, 110) * ramp(np.abs(ANGLE), 3.0, 2.0)
    return np.stack([amount * np.sin(ANGLE), np.zeros_like(amount), amount * np.cos(ANGLE)])
