"""The default recognizer: a GMM supervector's SVM, fused with a vote of many small regions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from face3d_gui.arrays import Floats, Ints, Mask
from face3d_gui.errors import InputError
from face3d_gui.geometry.face import Face, image_axes
from face3d_gui.recognition import gmm
from face3d_gui.recognition.backgrounds import (
    Atlas,
    Cohort,
    GmmBackground,
    RegionModel,
    RobustBackground,
)
from face3d_gui.recognition.layers import layers_of
from face3d_gui.recognition.likeness import (
    directions,
    expressions,
    likeness,
    region_weights,
    unit,
    votes,
)
from face3d_gui.recognition.people import some_people
from face3d_gui.recognition.progress import Map, Watch, spans, unwatched
from face3d_gui.recognition.region_training import learn_atlas, learn_regions, survey
from face3d_gui.recognition.regions import FAMILIES, Measured, footprints, measure
from face3d_gui.recognition.warp import Warp
from face3d_gui.settings import Settings

SVM_WEIGHT = 10.0  # × (1 - repeatability)²: the supervector helps most on a rough sensor.
EXPRESSION_PENALTY = 8.0  # × repeatability: it is in fine detail that grimaces look alike.
LEAST_VISIBLE = 0.15  # The mean visibility of the regions.
# What impostors' likeness is expected to spread by, and how many people that guess is worth.
_USUAL_SPREAD, _USUAL_PEOPLE = 0.4, 10


class _Rows(NamedTuple):
    """The parts of templates or of references."""

    directions: Floats
    expression: Floats
    mean: Floats  # Of the likeness to impostors.
    spread: Floats
    linear: Floats  # A template's supervector, or a reference's SVM.

    def packed(self) -> Floats:
        return np.hstack([part.reshape(len(part), -1) for part in self], dtype=np.float32)


def _unpacked(background: RobustBackground, rows: Floats) -> _Rows:
    model = background.regions
    sizes = [model.blends[0].size, len(model.expression_axes), 1, 1]
    vectors, *rest = np.hsplit(rows, np.cumsum(sizes))
    return _Rows(vectors.reshape(len(rows), *model.blends.shape[1:]), *rest)


def supervectors(background: RobustBackground, templates: Floats) -> Floats:
    return _unpacked(background, templates).linear


def block_settings(settings: Settings) -> Settings:
    """Lighter than the paper's, since the regions carry the fine detail."""
    return replace(
        settings,
        variant="gmm-ext-rem",
        representation="normals",
        coefficients=min(settings.coefficients, 6),
        ubm_sample=min(settings.ubm_sample, 25_000),
        map_iterations=1,
        relevance=4.0,
    )


def fit(
    faces: Sequence[Face], subjects: Sequence[str], settings: Settings, map: Map, watch: Watch
) -> RobustBackground:
    ubm = gmm.fit(faces, subjects, block_settings(settings), map, watch)
    chosen, people = some_people(subjects, settings.seed)
    some = [faces[index] for index in chosen]
    atlas = learn_atlas(some, map)
    surveyed = survey(atlas, some, settings.seed, map, watch)
    regions = learn_regions(surveyed, people, np.ones(len(people), bool), settings.seed, map)
    return RobustBackground(settings, ubm, atlas, regions)


def relearner(
    background: RobustBackground, faces: Sequence[Face], people: Ints, map: Map
) -> Callable[[Mask, GmmBackground, Floats], tuple[RobustBackground, Floats]]:
    """For calibration: the background of some of the faces, and every face's template under it.

    Only the atlas, a plain average, is kept from the whole training set.
    """
    seed = background.settings.seed
    surveyed = survey(background.atlas, faces, seed, map, unwatched)

    def relearn(kept: Mask, ubm: GmmBackground, linear: Floats) -> tuple[RobustBackground, Floats]:
        regions = learn_regions(surveyed, people, kept, seed, map)
        parts = map(
            lambda s: _templates(regions, surveyed.scans[s], linear[s]), spans(len(kept), 128)
        )
        return replace(background, gmm=ubm, regions=regions), np.vstack(list(parts))

    return relearn


@lru_cache(maxsize=4)
def _warp_to(atlas: Atlas) -> Warp:
    return Warp(atlas.target)


def describe(background: RobustBackground, face: Face) -> Floats:
    supervector, mean = gmm.describe(background.gmm, face), background.atlas.mean
    names = [learnt.family for learnt in background.regions.families]
    measured = measure(layers_of(face, _warp_to(background.atlas)), mean, mean, names)
    if measured.visibility[names[0]].mean() < LEAST_VISIBLE:
        raise InputError("too little of the face was seen to compare it")
    return _templates(background.regions, measured, supervector[None]).ravel()


def _templates(model: RegionModel, measured: Measured, linear: Floats) -> Floats:
    vectors = directions(model.families, measured)
    impostors = likeness(model, vectors, model.blends)
    statistics = _moments(model, impostors, np.ones(impostors.shape, bool))
    return _Rows(vectors, expressions(model, measured), *statistics, linear).packed()


def _moments(model: RegionModel, impostors: Floats, counted: Mask) -> tuple[Floats, Floats]:
    """Few people can spread very little by chance, which would blow a stranger's score up."""
    mean = impostors.mean(axis=1, where=counted, keepdims=True)
    variance = impostors.var(axis=1, where=counted, keepdims=True)
    people = np.minimum(counted.sum(axis=1, keepdims=True), model.people) - 1
    pooled = (people * variance + _USUAL_PEOPLE * _USUAL_SPREAD**2) / (people + _USUAL_PEOPLE)
    return mean, np.sqrt(pooled)


def make_cohort(background: RobustBackground, templates: Floats, map: Map) -> Cohort:
    linear = gmm.make_cohort(background.gmm, supervectors(background, templates), map)
    return Cohort(templates, linear.gram)


def enrol(
    background: RobustBackground, cohort: Cohort, clients: Sequence[Floats], excluded: Mask
) -> Floats:
    model, others = background.regions, _unpacked(background, cohort.templates)
    own = [_unpacked(background, scans) for scans in clients]
    machines = gmm.enrol(
        background.gmm, Cohort(others.linear, cohort.gram), [rows.linear for rows in own], excluded
    )
    # As a distance from the impostors' side of the margin, the output has the same spread for
    # one scan as for several.
    machines[:, -1] += 1
    machines /= np.linalg.norm(machines[:, :-1], axis=1, keepdims=True) + 1e-6
    # Each region points the scans' mean way, and is as visible as in the best of them.
    vectors = unit(np.array([rows.directions.sum(axis=0) for rows in own]))
    visibility = np.array([np.linalg.norm(rows.directions, axis=2).max(axis=0) for rows in own])
    vectors *= visibility[..., None]
    statistics = _moments(model, likeness(model, vectors, others.directions), ~excluded)
    expression = np.array([rows.expression.mean(axis=0) for rows in own])
    return _Rows(vectors, expression, *statistics, machines).packed()


def _svm_weight(model: RegionModel) -> float:
    return SVM_WEIGHT * (1 - model.repeatability) ** 2


def _normalized(values: Floats, reference: _Rows, probe: _Rows) -> Floats:
    """In impostors' standard deviations, as the reference and the probe each see them."""
    return (
        (values - reference.mean) / reference.spread + (values - probe.mean.T) / probe.spread.T
    ) / 2


def _penalty(model: RegionModel, reference: _Rows, probe: _Rows) -> Floats:
    """Two people who pull the same face look alike, more so than any neutral training pair."""
    shared = np.maximum(reference.expression @ probe.expression.T, 0)
    return np.asarray(EXPRESSION_PENALTY * model.repeatability * shared * shared)


def score(background: RobustBackground, references: Floats, probes: Floats) -> Floats:
    model = background.regions
    reference, probe = _unpacked(background, references), _unpacked(background, probes)
    vote = _normalized(likeness(model, reference.directions, probe.directions), reference, probe)
    machine = gmm.score(background.gmm, reference.linear, probe.linear)
    return vote + _svm_weight(model) * machine - _penalty(model, reference, probe)


def contributions(
    background: RobustBackground, reference: Floats, face: Face
) -> tuple[Floats, float]:
    """A region compares both sides of the face at once, so its term is drawn on both."""
    model = background.regions
    client, probe = (
        _unpacked(background, r[None]) for r in (reference, describe(background, face))
    )
    each = votes((client.directions * probe.directions).sum(axis=2))
    terms = _normalized(each, client, probe)[0] * region_weights(model)
    axes = image_axes(face.pitch)
    areas = np.concatenate(
        [footprints(FAMILIES[learnt.family], *axes) for learnt in model.families]
    )
    areas *= np.isfinite(face.depth)
    image = np.tensordot(terms / areas.sum(axis=(1, 2), dtype=np.float64), areas, 1)
    blocks, bias = gmm.contributions(background.gmm, client.linear[0], face)
    offset = _svm_weight(model) * bias - _penalty(model, client, probe).item()
    return image + _svm_weight(model) * blocks, offset
