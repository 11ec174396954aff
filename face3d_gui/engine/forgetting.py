"""Removing a person from a workspace, for good."""

from dataclasses import dataclass, replace

import numpy as np

from face3d_gui.engine.demo import remove_demo_scans
from face3d_gui.engine.job import Job
from face3d_gui.engine.model import Model, deployed
from face3d_gui.engine.training import Swap
from face3d_gui.errors import InputError
from face3d_gui.workspace import Workspace, forgetting, log, models, people
from face3d_gui.workspace.cache import Cache


@dataclass(frozen=True)
class Forgotten:
    other_names: tuple[str, ...]  # Former names, and data sets' names for the same person.
    trained_on: bool  # The background model was learnt partly from them: offer to train again.


def forget(job: Job, workspace: Workspace, name: str) -> Forgotten:
    """An enrolled person, or a subject of a data set, the model or a saved run."""
    name = people.usual_form(name)
    with workspace.locked(job.check):
        if (identity := forgetting.identity_of(workspace, name)) is None:
            raise InputError(f"Nobody named {name!r} is known in {workspace.root}")
        trained_on = identity.names & models.training_subjects(workspace)
        swap = _without(job, workspace, identity.names) if trained_on else None
        job.progress("Forgetting")
        remove_demo_scans(workspace, identity.names)
        with workspace.writing() as db:
            if swap:
                swap.store(db)
            elif trained_on:
                models.withdraw(db)
                models.set_training_scans(db, [])
            forgetting.erase(workspace, db, identity)
            log.add(db, [log.LogEntry("forget", outcome="one person")])
    return Forgotten(tuple(sorted(identity.names - {name})), bool(trained_on))


def _without(job: Job, workspace: Workspace, names: frozenset[str]) -> Swap | None:
    """The model less their templates, and the others refitted. None if too little is left."""
    stored = models.required(workspace)
    old = deployed(stored)
    kept = old.training.keeping(np.array([who not in names for who in old.training.subjects]))
    if len(set(kept.subjects)) < 2:
        return None
    gone = len(set(old.training.subjects) & names)
    summary = replace(stored.summary, forgotten=stored.summary.forgotten + gone)
    others = [person for person in people.everyone(workspace) if person.name not in names]
    return Swap(
        job, workspace, Cache(workspace), Model(old.describer, lambda: kept), summary, others
    )
