import numpy as np
import pytest
from scipy.stats import norm

from face3d_gui.errors import InputError
from face3d_gui.recognition import methods
from face3d_gui.recognition.calibrate import Trials, calibrate, summarize


def gaussian(people, seed=0, pooled_shift=0):
    """Impostors score N(0, 1) and true claims N(4, 1)."""
    claimed, scanned = np.indices((people, people)).reshape(2, -1)
    scores = np.random.default_rng(seed).normal(4 * (claimed == scanned)).astype(np.float32)
    pooled = scores + np.float32(pooled_shift)
    return summarize(Trials(scores, claimed, scanned), Trials(pooled, claimed, scanned))


def test_the_true_rate_stays_under_the_one_shown_without_being_needlessly_strict():
    points = [gaussian(100, seed).operating_point(0.001) for seed in range(20)]
    assert {point.false_accept_rate for point in points} == {0.001}
    true_rates = norm.sf([point.threshold for point in points])
    assert (true_rates <= 0.001).mean() >= 0.95
    assert true_rates.mean() > 0.0001


def test_too_few_people_put_the_threshold_above_every_pair_of_them():
    calibration = gaussian(12)
    point = calibration.operating_point(0.001)
    assert point.false_accept_rate == pytest.approx(3 / 66)
    assert point.threshold > calibration.impostor.max()


def test_the_threshold_rises_with_strictness_and_with_the_gallery():
    calibration = gaussian(100)
    by_rate = [calibration.operating_point(far).threshold for far in (0.5, 0.1, 0.01, 0.001)]
    assert (np.diff(by_rate) > 0).all()
    sizes = np.array([1, 5, 100, 10_000])
    by_size = [calibration.operating_point(0.01, size) for size in sizes]
    assert (norm.sf([point.threshold for point in by_size]) * sizes <= 0.01).all()
    assert by_size[1].false_accept_rate == 0.01
    assert by_size[2].false_accept_rate == pytest.approx(1 - (1 - 3 / 4950) ** 100)


def test_the_threshold_also_holds_for_people_enrolled_from_several_scans():
    plain, shifted = (gaussian(50, pooled_shift=s).operating_point(0.01).threshold for s in (0, 1))
    assert shifted == pytest.approx(plain + 1, abs=1e-5)


def test_the_probability_is_the_true_posterior():
    calibration = gaussian(400)
    for score in (0.5, 2.0, 3.5):
        assert calibration.probability(score) == pytest.approx(
            1 / (1 + np.exp(8 - 4 * score)), abs=0.05
        )


@pytest.mark.parametrize("variant", ["robust", "gmm", "pca", "sift"])
def test_a_dozen_people_give_a_threshold_that_holds_for_strangers(
    trained, calibrated, draw, variant
):
    model = trained(variant)
    calibration = calibrated(model)
    assert (calibration.subjects, calibration.pairs) == (12, 66)
    point = calibration.operating_point(0.001)
    people = range(100, 120)
    for scans in (1, 3):
        references = model.enrol(*([draw(p, s + 1) for s in range(scans)] for p in people))
        accepted = model.score(references, [draw(p, 0) for p in people]) >= point.threshold
        assert accepted[~np.eye(20, dtype=bool)].mean() <= point.false_accept_rate
    assert accepted.diagonal().mean() > (0.8 if variant in ("robust", "gmm") else 0)


def test_nobody_is_scored_by_a_model_that_was_trained_on_them(trained, monkeypatch):
    model, real_fit, real_score = trained("gmm"), methods.fit_background, methods.score
    learnt_from, checked = [], []

    def fit(faces, *rest, **options):
        learnt_from[:] = [model.subjects[model.faces.index(face)] for face in faces]
        return real_fit(faces, *rest, **options)

    def score(background, references, probes):
        for face, subject in zip(model.faces, model.subjects, strict=True):
            if (probes == methods.describe(background, face)).all(axis=1).any():
                checked.append(subject not in learnt_from)
        return real_score(background, references, probes)

    monkeypatch.setattr(methods, "fit_background", fit)
    monkeypatch.setattr(methods, "score", score)
    calibrate(model.faces, model.subjects, model.background, model.templates)
    assert learnt_from and checked and all(checked)


@pytest.mark.parametrize("variant", ["robust", "gmm"])
def test_one_scan_each_gives_a_threshold_but_no_probability(train, calibrated, draw, variant):
    model = train([draw(p, 0) for p in range(6)], list("abcdef"), variant=variant)
    calibration = calibrated(model)
    point = calibration.operating_point(0.001)
    assert np.isfinite(point.threshold)
    assert point.false_accept_rate == pytest.approx(3 / 15)
    assert point.true_accept_rate is None
    assert calibration.probability(1.0) is None


def test_three_people_are_too_few(train, calibrated, draw):
    with pytest.raises(InputError, match="at least 4 people"):
        calibrated(train([draw(p, 0) for p in range(3)], list("abc"), variant="gmm"))
