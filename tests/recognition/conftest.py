"""Range images drawn directly, so that these tests depend on no scanner or localizer."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from face3d_gui.geometry.face import Face, Sensor, image_axes
from face3d_gui.recognition import methods
from face3d_gui.settings import Settings

PITCH = 2.5
SMALL = Settings(pitch=PITCH, block=8, mixtures=24, em_steps=4, ubm_sample=6000)
X, Y = np.meshgrid(*image_axes(PITCH))


def _hill(x, y, width, height):
    return np.exp(-(((X - x) / width) ** 2) - ((Y - y) / height) ** 2)


def _ripples(rng, x):
    waves, phases = rng.normal(0, 0.09, (2, 12, 1, 1)), rng.uniform(0, 7, (12, 1, 1))
    return np.cos(waves[0] * x + waves[1] * Y + phases).sum(axis=0) / np.sqrt(6)


def _draw(person, scan, bump=0.0):
    rng = np.random.default_rng([person, scan + 1])
    depth = -24 - X**2 / 130 - (Y - 10) ** 2 / 400 + 24 * _hill(0, 5, 12, 22)
    depth += 4 * _hill(0, -35, 22, 7) - 8 * (_hill(-32, 32, 16, 10) + _hill(32, 32, 16, 10))
    depth += 1.2 * _ripples(np.random.default_rng(person), np.hypot(X, 5))
    depth += 0.5 * _ripples(rng, X) + rng.normal(0, 0.1, X.shape) + bump * _hill(42, -8, 7, 7)
    inside = (X / 73) ** 2 + ((Y - 8) / 82) ** 2 < 1
    depth = np.where(inside, depth, np.nan).astype(np.float32)
    return Face(depth, inside, PITCH, Sensor(1.0, 0.1, 0.0, synthetic=True))


def _train(faces, subjects, map=map, **changes):
    background = methods.fit_background(faces, subjects, SMALL.changed(changes), map=map)
    templates = np.array([methods.describe(background, face) for face in faces])
    cohort = methods.make_cohort(background, templates, map=map)

    def enrol(*clients):
        described = [np.array([methods.describe(background, f) for f in c]) for c in clients]
        return methods.enrol(
            background, cohort, described, np.zeros((len(clients), len(faces)), bool)
        )

    def score(references, probes):
        described = np.array([methods.describe(background, face) for face in probes])
        return methods.score(background, references, described)

    return SimpleNamespace(
        faces=faces,
        subjects=subjects,
        background=background,
        settings=background.settings,
        templates=templates,
        cohort=cohort,
        enrol=enrol,
        score=score,
    )


@pytest.fixture(scope="package", autouse=True)
def one_blas_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def draw():
    return cache(_draw)


@pytest.fixture(scope="session")
def train():
    return _train


@pytest.fixture(scope="session")
def trained(draw):
    """A model of a dozen people with 1 to 4 scans each. People from 100 up are strangers to it."""
    scans = [(person, scan) for person in range(12) for scan in range(1 + person % 4)]
    faces, subjects = [draw(*scan) for scan in scans], [f"subject-{p}" for p, _ in scans]
    return cache(lambda variant, **changes: _train(faces, subjects, variant=variant, **changes))
