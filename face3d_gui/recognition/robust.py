"""The default recognizer."""

from collections.abc import Sequence
from dataclasses import replace

from face3d_gui.arrays import Floats, Mask
from face3d_gui.geometry.face import Face
from face3d_gui.recognition import gmm
from face3d_gui.recognition.backgrounds import Cohort, RobustBackground
from face3d_gui.recognition.progress import Map, Watch
from face3d_gui.settings import Settings


def block_settings(settings: Settings) -> Settings:
    return replace(settings, variant="gmm-ext-rem", representation="normals", map_iterations=1)


def fit(
    faces: Sequence[Face], subjects: Sequence[str], settings: Settings, map: Map, watch: Watch
) -> RobustBackground:
    return RobustBackground(
        settings, gmm.fit(faces, subjects, block_settings(settings), map, watch)
    )


def describe(background: RobustBackground, face: Face) -> Floats:
    return gmm.describe(background.gmm, face)


def make_cohort(background: RobustBackground, templates: Floats, map: Map) -> Cohort:
    return gmm.make_cohort(background.gmm, templates, map)


def enrol(
    background: RobustBackground, cohort: Cohort, clients: Sequence[Floats], excluded: Mask
) -> Floats:
    return gmm.enrol(background.gmm, cohort, clients, excluded)


def score(background: RobustBackground, references: Floats, probes: Floats) -> Floats:
    return gmm.score(background.gmm, references, probes)


def contributions(
    background: RobustBackground, reference: Floats, face: Face
) -> tuple[Floats, float]:
    return gmm.contributions(background.gmm, reference, face)
