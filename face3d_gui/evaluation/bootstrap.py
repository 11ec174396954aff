"""Resampling subjects, since a subject's scores are not independent of each other.

A replicate is a weight for each subject: how often they were drawn. It weights counts per subject
or per pair of subjects, so no score is touched once for each replicate.
"""

from statistics import NormalDist

import numpy as np

from face3d_gui.arrays import Floats, Ints, Mask
from face3d_gui.evaluation.measurement import Curve
from face3d_gui.evaluation.trials import Trials

REPLICATES = 1000
RUNGS_PER_DECADE = 5


def draw_subjects(trials: Trials, seed: int) -> Floats:
    """[replicate, subject]"""
    present = np.unique(trials.subjects[trials.scans])
    weights = np.zeros((REPLICATES, trials.subject_count), dtype=np.float32)
    if count := len(present):
        rng = np.random.default_rng(seed)
        weights[:, present] = rng.multinomial(count, np.full(count, 1 / count), REPLICATES)
    return weights


def _ratio(part: Floats, whole: Floats) -> Floats:
    """NaN for a replicate that drew no trial."""
    with np.errstate(invalid="ignore"):
        return part / whole


def replicated_share(weights: Floats, subjects: Ints, hits: Mask) -> Floats:
    """The share of trials that are hits, where each trial belongs to one subject."""
    count = weights.shape[1]
    return _ratio(
        weights @ np.bincount(subjects[hits], minlength=count),
        weights @ np.bincount(subjects, minlength=count),
    )


def replicated_far(weights: Floats, trials: Trials, ascending_thresholds: Floats) -> Floats:
    """[replicate, threshold]"""
    count = weights.shape[1]

    def weigh(pairs: Ints) -> Floats:
        per_pair = np.bincount(pairs, minlength=count**2).reshape(count, count)
        return np.asarray(((weights @ per_pair.astype(np.float32)) * weights).sum(axis=1))

    scores, pairs = trials.scores[trials.impostor], trials.impostor_subjects()
    total = weigh(pairs)
    accepted = []
    for threshold in ascending_thresholds.astype(np.float32):
        kept = scores >= threshold
        scores, pairs = scores[kept], pairs[kept]
        accepted.append(weigh(pairs))
    return _ratio(np.stack(accepted, axis=1), total[:, None])


def replicated_curves(weights: Floats, trials: Trials, curve: Curve) -> tuple[Floats, Floats]:
    """FAR and TAR at the curve's thresholds, each [replicate, point]."""
    far, tar = _far_along(weights, trials, curve), _tar_along(weights, trials, curve)
    tar[np.isnan(far)] = np.nan
    return far, tar


def _tar_along(weights: Floats, trials: Trials, curve: Curve) -> Floats:
    # The last column is for pairs that no threshold accepts.
    counts = np.zeros((weights.shape[1], len(curve.thresholds) + 1), dtype=np.float32)
    first_accepted = np.searchsorted(-curve.thresholds, -trials.scores[trials.genuine])
    np.add.at(counts, (trials.genuine_subjects(), first_accepted), 1)
    accepted = (weights @ counts).cumsum(axis=1, dtype=np.float64)
    return _ratio(accepted[:, :-1], accepted[:, -1:])


def _far_along(weights: Floats, trials: Trials, curve: Curve) -> Floats:
    """Exact on a ladder of thresholds. Its ratio to the observed FAR is smooth between rungs."""
    least = curve.far[curve.far > 0][0]
    ladder = np.geomspace(least, 1, 1 + int(-np.log10(least) * RUNGS_PER_DECADE))
    rungs = np.unique(np.searchsorted(curve.far, ladder))
    ratios = replicated_far(weights, trials, curve.thresholds[rungs[::-1]])[:, ::-1]
    ratios /= curve.far[rungs]
    log_far = np.log(np.maximum(curve.far, least))
    far = curve.far * np.array([np.interp(log_far, log_far[rungs], row) for row in ratios])
    return np.asarray(np.maximum.accumulate(far, axis=1))


def tar_at(far: Floats, tar: Floats, target: float) -> Floats:
    """Each replicate chooses its own threshold, so the threshold's uncertainty is included."""
    return np.asarray(tar[np.arange(len(tar)), (far <= target).sum(axis=1) - 1])


def equal_error(far: Floats, tar: Floats) -> Floats:
    closest = np.arange(len(tar)), np.abs(far + tar - 1).argmin(axis=1)
    return np.asarray((far[closest] + 1 - tar[closest]) / 2)


def _corrected_quantiles(value: float, replicates: Floats, weights: Floats) -> Floats:
    """Efron's BCa. A few subjects cause most errors, and plain percentiles miss that skew."""
    normal = NormalDist()
    below = np.mean(replicates < value) + np.mean(replicates == value) / 2
    bias = normal.inv_cdf(float(np.clip(below, 0.01, 0.99)))
    influence = (replicates - replicates.mean()).astype(np.float64) @ weights
    spread = np.linalg.norm(influence)
    acceleration = np.sum((influence / spread) ** 3) / 6 if spread else 0
    ends = bias + normal.inv_cdf(0.975) * np.array([-1, 1])
    levels = [normal.cdf(end) for end in bias + ends / (1 - acceleration * ends)]
    return np.asarray(np.quantile(replicates, levels))


def interval(
    value: float, replicates: Floats, weights: Floats, independent_trials: int
) -> tuple[float, float]:
    """The 95% interval."""
    drawn = np.isfinite(replicates)
    low, high = _corrected_quantiles(value, replicates[drawn], weights[drawn])
    # Resampling can't produce what was never seen; the rule of three bounds it.
    unseen = 1 - 0.05 ** (1 / max(independent_trials, 1))
    if value == 0:
        high = max(high, unseen)
    if value == 1:
        low = min(low, 1 - unseen)
    return max(min(float(low), value), 0.0), min(max(float(high), value), 1.0)
