"""From training faces to the regions' model, in steps so that calibration repeats only the last."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from face3d_gui.arrays import Floats, Ints, Mask
from face3d_gui.geometry.face import Face
from face3d_gui.recognition import discriminants
from face3d_gui.recognition.backgrounds import Atlas, Discriminants, RegionModel
from face3d_gui.recognition.layers import average_layers, average_normals, layers_of
from face3d_gui.recognition.likeness import directions, unit
from face3d_gui.recognition.progress import Map, Step, Watch
from face3d_gui.recognition.regions import FAMILIES, Measured, measure
from face3d_gui.recognition.variations import with_expression
from face3d_gui.recognition.warp import Warp

ATLAS_FACES = 64
VARIATIONS = 200
BLENDS = 256


@dataclass(frozen=True, eq=False)
class Survey:
    """All that is measured on the training faces without knowing who is who."""

    scans: Measured
    varied: Ints  # The scan behind each row of the next two.
    sides: Measured
    changes: Measured


def learn_atlas(faces: Sequence[Face], map: Map) -> Atlas:
    some = [faces[i] for i in range(0, len(faces), -(-len(faces) // ATLAS_FACES))]
    target = average_normals(some, map)
    warp = Warp(target)
    return Atlas(target, average_layers(np.array(list(map(lambda f: layers_of(f, warp), some)))))


def survey(atlas: Atlas, faces: Sequence[Face], seed: int, map: Map, watch: Watch) -> Survey:
    warp, mean = Warp(atlas.target), atlas.mean
    varied = np.resize(np.random.default_rng(seed).permutation(len(faces)), VARIATIONS)
    originals: dict[int, Floats] = {}

    def scan(index: int) -> Measured:
        layers = layers_of(faces[index], warp)
        if index in varied:
            originals[index] = layers
        return measure(layers, mean, mean, FAMILIES)

    def vary(number: int) -> tuple[Measured, Measured]:
        face, layers = faces[varied[number]], originals[varied[number]]
        pulled = layers_of(with_expression(face, np.random.default_rng([seed, number])), warp)
        return measure(layers, mean, mean, FAMILIES, sides=True), measure(
            pulled, layers, mean, FAMILIES
        )

    scans, variations = [], []
    for result in map(scan, range(len(faces))):
        scans.append(result)
        watch(Step("Measuring regions", len(scans), len(faces)))
    for result in map(vary, range(VARIATIONS)):
        variations.append(result)
        watch(Step("Trying out expressions", len(variations), VARIATIONS))
    sides, changes = zip(*variations, strict=True)
    return Survey(Measured.joined(scans), varied, Measured.joined(sides), Measured.joined(changes))


def learn_regions(surveyed: Survey, people: Ints, kept: Mask, seed: int, map: Map) -> RegionModel:
    """From the `kept` scans alone."""
    scans, own = surveyed.scans[kept], kept[surveyed.varied]
    sides, changes = surveyed.sides[own], surveyed.changes[own]

    def learn(name: str) -> tuple[Floats, Floats, float]:
        examples = discriminants.Examples(*(m.features[name] for m in (scans, sides, changes)))
        return discriminants.learn(examples, people[kept])

    learnt = dict(zip(FAMILIES, map(learn, FAMILIES), strict=True))
    repeatability = {name: result[2] for name, result in learnt.items()}
    families = tuple(
        Discriminants(name, learnt[name][0], learnt[name][1], weight / len(learnt[name][0]))
        for name, weight in discriminants.family_weights(repeatability).items()
    )
    return RegionModel(
        people=len(np.unique(people[kept])),
        families=families,
        repeatability=repeatability["detail"],
        blends=_blends(directions(families, scans), np.random.default_rng(seed)),
        expression_centre=scans.shape.mean(axis=0),
        expression_axes=discriminants.expression_axes(scans.shape, changes.shape),
    )


def _blends(scans: Floats, rng: np.random.Generator) -> Floats:
    """Draws from the Gaussian that has the scans' mean and covariance."""
    mean = scans.mean(axis=0)
    mixing = rng.normal(0, len(scans) ** -0.5, (BLENDS, len(scans))).astype(np.float32)
    return unit(mean + np.tensordot(mixing, scans - mean, 1))
