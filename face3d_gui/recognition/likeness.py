"""The region-by-region comparison at the heart of `robust`."""

from collections.abc import Sequence

import numpy as np

from face3d_gui.arrays import Floats
from face3d_gui.recognition.backgrounds import Discriminants, RegionModel
from face3d_gui.recognition.progress import spans
from face3d_gui.recognition.regions import Measured

_LIFT = 0.8  # Added to a cosine before it is raised to the fourth power.
_TILE = 2048  # Pairs whose votes stay in the cache.


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12))


def directions(families: Sequence[Discriminants], measured: Measured) -> Floats:
    """Faces × regions × directions. A region's vector is as long as the region is visible."""
    parts = []
    for learnt in families:
        centred = measured.features[learnt.family] - learnt.centres
        projected = (centred.swapaxes(0, 1) @ learnt.projections).swapaxes(0, 1)
        parts.append(unit(projected) * measured.visibility[learnt.family][..., None])
    return np.concatenate(parts, axis=1)


def expressions(model: RegionModel, measured: Measured) -> Floats:
    """Short for a face like the training faces, and nearly of unit length for a grimace."""
    along = (measured.shape - model.expression_centre) @ model.expression_axes.T
    return np.asarray(
        along / np.sqrt((along * along).sum(axis=1, keepdims=True) + 2 * along.shape[1])
    )


def region_weights(model: RegionModel) -> Floats:
    weights = np.array([learnt.weight for learnt in model.families], np.float32)
    return np.repeat(weights, [len(learnt.centres) for learnt in model.families])


def votes(cosines: Floats) -> Floats:
    """In place: much for a region that matches, and little less for one that clashes than for none.

    An expression or a lock of hair spoils some regions outright, so they must not have a veto.
    """
    cosines += _LIFT
    cosines *= cosines
    cosines *= cosines
    return cosines


def likeness(model: RegionModel, first: Floats, second: Floats) -> Floats:
    """The mean vote, for each of the first faces' `directions` against each of the second's."""
    if len(first) < len(second):  # Those of `second` get copied.
        return likeness(model, second, first).T
    weights, table = region_weights(model), np.empty((len(first), len(second)), np.float32)
    for columns in spans(len(second), 64):
        others = np.ascontiguousarray(second[columns].transpose(1, 2, 0))
        for rows in spans(len(first), _TILE // 64):
            tile = votes(first[rows].swapaxes(0, 1) @ others)
            table[rows, columns] = (weights @ tile.reshape(len(tile), -1)).reshape(tile.shape[1:])
    return table
