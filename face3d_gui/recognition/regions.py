"""Overlapping regions of the half face, each described by the DCT of its departure from average."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from face3d_gui.arrays import Array, Floats
from face3d_gui.recognition.dct import block_dct
from face3d_gui.recognition.layers import DEPTH, NORMALS, RIGID_NORMALS, SEEN, filled, mirrored
from face3d_gui.recognition.warp import X, Y, smooth

CONTRAST_WIDTH = 4.5  # mm
CONTRAST_FLOOR = 0.03
ENOUGH_SEEN = 0.6  # The share of a region from which on it counts in full.


@dataclass(frozen=True)
class Family:
    layers: slice
    size: int  # Of a region, in cells.
    step: int
    coefficients: int
    levelled: bool  # Divided by its local contrast, so that hair or a grimace can't dominate.
    symmetric: bool = True  # The mean of the two sides; otherwise half their difference.


FAMILIES = {
    "detail": Family(NORMALS, 8, 4, 28, levelled=True),
    "asymmetry": Family(NORMALS, 8, 4, 28, levelled=True, symmetric=False),
    "form": Family(NORMALS, 15, 5, 21, levelled=True),
    "depth": Family(DEPTH, 15, 5, 28, levelled=False),
    "layout": Family(RIGID_NORMALS, 15, 5, 21, levelled=False),
}


@dataclass(frozen=True, eq=False)
class Measured:
    """Some faces, or differences between faces. Every array has a row for each."""

    features: dict[str, Floats]  # By family: regions × features.
    visibility: dict[str, Floats]  # By family: from 0 to 1 for each region.
    shape: Floats  # The symmetric normals of the half face, flattened.

    def __getitem__(self, rows: Array | slice) -> "Measured":
        return Measured(
            {name: values[rows] for name, values in self.features.items()},
            {name: values[rows] for name, values in self.visibility.items()},
            self.shape[rows],
        )

    @staticmethod
    def joined(parts: "Sequence[Measured]") -> "Measured":
        names = parts[0].features
        return Measured(
            {name: np.concatenate([part.features[name] for part in parts]) for name in names},
            {name: np.concatenate([part.visibility[name] for part in parts]) for name in names},
            np.concatenate([part.shape for part in parts]),
        )


def measure(
    layers: Floats, origin: Floats, mean: Floats, families: Iterable[str], *, sides: bool = False
) -> Measured:
    """How `layers` differ from `origin`, within the average face `mean`.

    With `sides`, every family describes the difference between the two sides.
    """
    inside = np.isfinite(mean[:SEEN])
    residual = filled((layers - origin)[:SEEN]) * inside
    other, seen = mirrored(residual), layers[SEEN]
    # Asymmetry needs both sides seen, and the rest either.
    symmetric = (residual + other) / 2, np.maximum(seen, seen[:, ::-1])
    antisymmetric = (residual - other) / 2, np.minimum(seen, seen[:, ::-1])
    features, visibility = {}, {}
    for name in families:
        family = FAMILIES[name]
        part, seen = symmetric if family.symmetric and not sides else antisymmetric
        features[name] = _features(part[family.layers], family)[None]
        share = _blocks(seen * inside[0], family, 1) / (_blocks(inside[0], family, 1) + 1e-3)
        visibility[name] = np.minimum(share.T / ENOUGH_SEEN, 1)
    return Measured(features, visibility, symmetric[0][NORMALS, :, len(X) // 2 :].reshape(1, -1))


def _blocks(layer: Array, family: Family, coefficients: int) -> Floats:
    """Regions run outward from the midline and up from the chin."""
    half = np.ascontiguousarray(layer[::-1, len(X) // 2 :], np.float32)
    return block_dct(half, family.size, family.step, coefficients).reshape(-1, coefficients)


def _features(part: Floats, family: Family) -> Floats:
    if family.levelled:
        part = part / np.sqrt(smooth((part * part).sum(axis=0), CONTRAST_WIDTH) + CONTRAST_FLOOR**2)
    return np.hstack([_blocks(layer, family, family.coefficients) for layer in part])


def footprints(family: Family, x: Floats, y: Floats) -> Floats:
    """Regions × rows × columns: a soft window where each region lies, on both sides."""

    def windows(cells: Floats, axis: Floats) -> Floats:
        first, last = cells[: 1 - family.size : family.step], cells[family.size - 1 :: family.step]
        away = (axis - (first + last)[:, None] / 2) / (last - first)[:, None]
        return np.asarray(np.exp(-np.minimum((2 * away) ** 4, 25)), np.float32)

    down, across = windows(Y[::-1], y), windows(X[len(X) // 2 :], np.abs(x))
    return (down[:, None, :, None] * across[:, None, :]).reshape(-1, len(y), len(x))
