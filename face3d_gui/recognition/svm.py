"""One linear SVM per client, each solved on the Gram matrix of the negatives that all share."""

from collections.abc import Sequence

import numpy as np

from face3d_gui.arrays import Floats, Mask
from face3d_gui.compiled import compiled
from face3d_gui.errors import InputError
from face3d_gui.recognition.backgrounds import Cohort
from face3d_gui.recognition.progress import Map, spans

TOLERANCE = 1e-5  # At libsvm's 1e-3, a score would depend on rounding in the tile it was made in.
_MOST_STEPS = 200_000  # Only a client that can't be told from a negative gets this far.
_TASK_PRODUCTS = 4 * 10**9


def gram_matrix(vectors: Floats, map: Map) -> Floats:
    gram = np.empty((len(vectors), len(vectors)), np.float32)
    tasks = spans(len(vectors), max(1, _TASK_PRODUCTS // max(1, vectors.size)))
    products = map(lambda span: vectors[span] @ vectors[: span.stop].T, tasks)
    for span, product in zip(tasks, products, strict=True):
        gram[span, : span.stop] = product
        gram[: span.stop, span] = product.T
    return gram


def train_clients(cohort: Cohort, clients: Sequence[Floats], excluded: Mask, c: float) -> Floats:
    """Each client's weights, followed by their bias."""
    if excluded.all(axis=1).any():
        raise InputError("enrolling needs training scans of at least one other person")
    count, width = cohort.templates.shape
    crosses = np.concatenate(clients) @ cohort.templates.T
    references = np.empty((len(clients), width + 1), np.float32)
    duals = np.empty((len(clients), count), np.float32)
    start = 0
    for index, scans in enumerate(clients):
        rows = np.hstack([crosses[start : start + len(scans)], scans @ scans.T])
        dual, references[index, -1] = solve(cohort.gram, rows, excluded[index], c)
        duals[index] = dual[:count]
        references[index, :-1] = dual[count:] @ scans
        start += len(scans)
    references[:, :-1] += duals @ cohort.templates
    return references


def decide(references: Floats, probes: Floats) -> Floats:
    return references[:, :-1] @ probes.T + references[:, -1:]


def solve(gram: Floats, rows: Floats, excluded: Mask, c: float) -> tuple[Floats, float]:
    """The signed dual coefficients of the negatives and then the positives, and the bias.

    `rows` has each positive's products with the negatives and then with the positives.
    """
    count, total = len(gram), rows.shape[1]
    low, high, residual = (
        np.zeros(total, np.float32),
        np.zeros(total, np.float32),
        np.ones(total, np.float32),
    )
    low[:count], high[count:], residual[:count] = -c * ~excluded, c, -1
    dual = np.zeros(total, np.float32)
    return dual, _optimize(gram, rows, low, high, dual, residual)


@compiled
def _optimize(
    gram: Floats, rows: Floats, low: Floats, high: Floats, dual: Floats, residual: Floats
) -> float:
    """Sequential minimal optimization of the pair that most violates the margin conditions.

    `residual` is each label less its output without the bias.
    """
    count, total = len(gram), len(dual)
    bits = residual.view(np.int32)
    lowest, highest = np.int64(-(2**63)), np.int64(2**63 - 1)
    up = down = np.int64(0)
    for _ in range(_MOST_STEPS):
        # An integer that sorts like the float, with the index below it: this search vectorizes.
        top, bottom = lowest, highest
        for n in range(total):
            key = (np.int64(bits[n] ^ ((bits[n] >> 31) & 0x7FFFFFFF)) << 32) | n
            top = max(top, key if dual[n] < high[n] else lowest)
            bottom = min(bottom, key if dual[n] > low[n] else highest)
        up, down = top & 0xFFFFFFFF, bottom & 0xFFFFFFFF
        gap = residual[up] - residual[down]
        if gap < TOLERANCE:
            break
        raised = gram[up] if up < count else rows[up - count]
        lowered = gram[down] if down < count else rows[down - count]
        between = raised[down] if up > down else lowered[up]
        curvature = max(raised[up] + lowered[down] - between - between, np.float32(1e-12))
        step = min(gap / curvature, high[up] - dual[up], dual[down] - low[down])
        dual[up] += step
        dual[down] -= step
        for n in range(count):
            residual[n] -= step * (raised[n] - lowered[n])
        for n in range(count, total):
            residual[n] -= step * (rows[n - count, up] - rows[n - count, down])
    return float(residual[up] + residual[down]) / 2
