"""Taking a model or a whole workspace elsewhere, and bringing one in."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from face3d_gui.engine.job import Job
from face3d_gui.engine.model import deployed, from_file, own_rows
from face3d_gui.engine.training import Trained, deploy
from face3d_gui.errors import InputError
from face3d_gui.scans import content_hash
from face3d_gui.workspace import Workspace, backup, models, people
from face3d_gui.workspace.cache import Cache


def export_model(job: Job, workspace: Workspace, file: Path) -> tuple[str, ...]:
    """Without the templates of enrolled people. Returns whose templates it still holds."""
    workspace.check_output(file)
    job.progress("Exporting the model")
    stored = models.required(workspace)
    model = deployed(stored)
    enrolled = np.zeros(len(model.training.subjects), bool)
    for person in people.everyone(workspace):
        names = {person.name, *person.former_names}
        enrolled |= own_rows(model.training, names, {scan.content for scan in person.scans})
    kept = model.training.keeping(~enrolled)
    withheld = len(set(model.training.subjects) - set(kept.subjects))
    summary = replace(stored.summary, withheld=stored.summary.withheld + withheld)
    if summary.depleted:
        raise InputError(
            "Most of this model's training subjects are enrolled people, whose templates are never "
            "exported. Without them its threshold would not hold. Train on other people's scans."
        )
    models.write_file(file, summary, model.background, kept)
    return tuple(sorted(set(kept.subjects)))


def adopt_model(
    job: Job, workspace: Workspace, file: Path, *, allow_stranding: bool = False
) -> Trained:
    """Make an exported model the workspace's, and re-enrol everyone."""
    job.progress("Reading the model")
    model = from_file(file, content_hash(file))
    training = model.training
    used = [
        (who, scan, None) for who, scan in zip(training.subjects, training.contents, strict=True)
    ]
    return deploy(
        job, workspace, Cache(workspace), model, models.read_summary(file), used, allow_stranding
    )


def back_up(job: Job, workspace: Workspace, file: Path) -> None:
    backup.back_up(workspace, file, lambda done, total: job.progress("Backing up", done, total))


def restore(job: Job, file: Path, folder: Path) -> Workspace:
    return backup.restore(file, folder, lambda done, total: job.progress("Restoring", done, total))
