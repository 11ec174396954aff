from pathlib import Path

import numpy as np
import pytest

from face3d_gui.evaluation import Result, ScoreTable, make_protocol, measure
from face3d_gui.scans import Record, Source
from face3d_gui.settings import Settings


@pytest.fixture(scope="session")
def records_of():
    """One record for each of `subjects`. A keyword is a tag, with a value for each record."""

    def make(subjects, names=None, **tags):
        names = names or [f"{subject}/scan{n}.png" for n, subject in enumerate(subjects)]
        return tuple(
            Record(name, str(subject), Source(Path(name)), tags={k: v[n] for k, v in tags.items()})
            for n, (name, subject) in enumerate(zip(names, subjects, strict=True))
        )

    return make


@pytest.fixture(scope="session")
def table_of():
    def make(records, scores, failed=(), groups=None):
        failed = np.isin(np.arange(len(records)), failed)
        scores = np.array(scores, dtype=np.float32)
        scores[failed] = scores[:, failed] = np.nan
        groups = np.zeros(len(records), dtype=int) if groups is None else np.array(groups)
        return ScoreTable(records, scores, failed, groups)

    return make


@pytest.fixture(scope="session")
def simulated(records_of, table_of):
    """Normal scores of variance 1, 36% of it owed to subjects. Genuine ones lie `gap` higher."""

    def make(subjects=30, each=4, gap=3.0, seed=0, decimals=8, **options):
        rng = np.random.default_rng(seed)
        who = np.repeat(np.arange(subjects), each)
        lamb, sheep = 0.6 * rng.normal(size=(2, subjects))[:, who]
        shift = np.where(who[:, None] == who, gap + sheep, (lamb[:, None] + lamb) / np.sqrt(2))
        scores = shift + 0.8 * rng.standard_normal(shift.shape, dtype=np.float32)
        return table_of(records_of(who), scores.round(decimals), **options)

    return make


@pytest.fixture(scope="session")
def result_of():
    def make(table, label="gmm, nt", **details):
        protocol = make_protocol("all", table.records)
        measured = measure(table, protocol, intervals=True)
        return Result(label, Settings(), protocol.name, protocol.title, measured, **details)

    return make
