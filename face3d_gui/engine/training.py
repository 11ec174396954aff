"""Training the model that people are enrolled with."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from face3d_gui.engine import sensors
from face3d_gui.engine.enrolling import references_for, refuse_to_strand
from face3d_gui.engine.entries import entries_of
from face3d_gui.engine.heavy import calibrate
from face3d_gui.engine.job import Job
from face3d_gui.engine.learning import Failure, Learnt, TrainingSet, gather, learn
from face3d_gui.engine.locating import Locator
from face3d_gui.engine.model import Model
from face3d_gui.errors import InputError
from face3d_gui.recognition import Calibration, OperatingPoint
from face3d_gui.scans import Record
from face3d_gui.settings import Settings
from face3d_gui.workspace import Workspace, corrections, datasets, log, models, people
from face3d_gui.workspace.cache import Cache, key_of
from face3d_gui.workspace.entry import Entry
from face3d_gui.workspace.models import Summary
from face3d_gui.workspace.workspace import Database, now

DEFAULT_FAR = 0.001


@dataclass(frozen=True, eq=False)
class Trained:
    summary: Summary
    point: OperatingPoint
    enrolled: int  # People re-enrolled under the new model.
    stranded: tuple[str, ...]
    failures: tuple[Failure, ...] = ()


def train(
    job: Job,
    workspace: Workspace,
    records: Sequence[Record],
    settings: Settings | None = None,
    far: float = DEFAULT_FAR,
    *,
    allow_stranding: bool = False,
) -> Trained:
    """On the `train` records, or on all where there is no split. Re-enrols everyone.

    Partial results are `Likelihoods`. Raises `WouldStrand`, before the long work, if some
    enrolled person's scans don't suit the settings.
    """
    if not (records := training_records(records)):
        raise InputError("The data set has no training scans: no row's set is train.")
    cache = Cache(workspace)
    entries = entries_of(job, workspace, records)
    return _train(job, workspace, cache, entries, settings or Settings(), far, allow_stranding)


def train_from_enrolled(
    job: Job,
    workspace: Workspace,
    settings: Settings | None = None,
    far: float = DEFAULT_FAR,
    *,
    allow_stranding: bool = False,
) -> Trained:
    """Train and calibrate on the people enrolled so far."""
    cache = Cache(workspace)
    entries = [entry for person in people.everyone(workspace) for entry in person.scans]
    if not entries:
        raise InputError("Nobody is enrolled yet. Enrol a dozen or more people first.")
    return _train(job, workspace, cache, entries, settings or Settings(), far, allow_stranding)


def train_again(job: Job, workspace: Workspace, *, allow_stranding: bool = False) -> Trained:
    """As the present model was trained, on its data set or the enrolled people as they are now."""
    summary, used = models.required(workspace).summary, set(models.training_contents(workspace))
    sources = [[entry for person in people.everyone(workspace) for entry in person.scans]]
    for dataset in datasets.all_datasets(workspace):
        entries = {s.entry.record.name: s.entry for s in datasets.scans_of(workspace, dataset.id)}
        records = training_records([entry.record for entry in entries.values()])
        sources.append([entries[record.name] for record in records])

    def likeness(source: Sequence[Entry]) -> float:
        contents = {entry.content for entry in source}
        return len(contents & used) / max(len(contents | used), 1)

    source = max(sources, key=likeness)
    if len({entry.content for entry in source} & used) <= len(used) / 2:
        raise InputError("The model's training scans aren't in this workspace. Choose others.")
    records = [entry.record for entry in source]
    return train(
        job, workspace, records, summary.settings, summary.far, allow_stranding=allow_stranding
    )


def training_records(records: Sequence[Record]) -> Sequence[Record]:
    split = any(record.part for record in records)
    return [record for record in records if record.part == "train"] if split else records


def set_far(job: Job, workspace: Workspace, far: float) -> None:
    """Move the model's threshold to another false accept rate."""
    models.set_far(workspace, far)


def deploy(
    job: Job,
    workspace: Workspace,
    cache: Cache,
    model: Model,
    summary: Summary,
    used: Sequence[tuple[str, str, str | None]],
    allow_stranding: bool,
) -> Trained:
    """Swap the model and everyone's references in one step."""
    with workspace.locked(job.check, cache.epoch):
        swap = Swap(job, workspace, cache, model, summary, people.everyone(workspace))
        if not allow_stranding:
            refuse_to_strand(swap.stranded, summary.settings.localization)
        job.check()
        with workspace.writing() as db:
            swap.store(db)
            models.set_training_scans(db, used)
            outcome = f"{summary.settings.variant} on {summary.scans} scans"
            log.add(db, [log.LogEntry("train", outcome=outcome)])
    point = summary.calibration.operating_point(summary.far)
    return Trained(summary, point, len(swap.references) - len(swap.stranded), swap.stranded)


class Swap:
    """A model's file and everyone's references under it, made while holding the lock."""

    def __init__(
        self,
        job: Job,
        workspace: Workspace,
        cache: Cache,
        model: Model,
        summary: Summary,
        everyone: Sequence[people.Person],
    ) -> None:
        self._workspace, self._summary = workspace, summary
        names = (person.name for person in everyone)
        self.references = dict(zip(names, references_for(job, cache, model, everyone), strict=True))
        self.stranded = tuple(name for name, made in self.references.items() if made is None)
        job.progress("Saving the model")
        self._file = workspace.new_file("models", ".model")
        models.write_file(self._file, summary, model.background, model.training)

    def store(self, db: Database) -> None:
        models.deploy(db, self._file, self._summary)
        for name, reference in self.references.items():
            people.store_reference(self._workspace, db, name, reference)


def _train(
    job: Job,
    workspace: Workspace,
    cache: Cache,
    entries: Sequence[Entry],
    settings: Settings,
    far: float,
    allow_stranding: bool,
) -> Trained:
    models.checked_far(far)
    training = _of_one_sensor(gather(job, cache, entries, settings))
    if not allow_stranding:
        refuse_to_strand(_stranded(job, workspace, cache, training.locator), settings.localization)
    learnt = learn(job, cache, training)
    training = learnt.training
    summary = Summary(
        settings=settings,
        trained=now(),
        scans=len(training.entries),
        subjects=len(set(training.subjects)),
        corrected=sum(entry.correction is not None for entry in training.entries),
        synthetic=training.faces[0].sensor.synthetic,
        far=far,
        calibration=_calibration(job, cache, learnt),
        sensors=tuple(face.sensor for face in training.faces),
        reference_face=training.locator.reference,
        likelihoods=learnt.likelihoods,
        versions=models.CODE_VERSIONS,
    )
    used = corrections.as_used(workspace, training.entries)
    done = deploy(job, workspace, cache, Model.of(learnt), summary, used, allow_stranding)
    return Trained(summary, done.point, done.enrolled, done.stranded, tuple(training.failures))


def _of_one_sensor(training: TrainingSet) -> TrainingSet:
    """Impostors from two sensors are easy to tell apart, which would make the threshold too low."""
    if not training.faces:
        return training
    if not all(face.sensor.synthetic for face in training.faces):
        reason = "synthetic, among real scans"
        training = training.keeping([reason * face.sensor.synthetic for face in training.faces])
    main = sensors.main_group([face.sensor for face in training.faces])
    if main.mean() >= 0.9:  # A few odd scans of the same people are no second sensor.
        main = np.isin(training.subjects, list(compress(training.subjects, main)))
    return training.keeping(np.where(main, "", "from another sensor than most").tolist())


def _stranded(job: Job, workspace: Workspace, cache: Cache, locator: Locator) -> list[str]:
    everyone = people.everyone(workspace)
    entries = [entry for person in everyone for entry in person.scans]
    located = locator.all(job, cache, entries, "Checking enrolled scans")
    usable = {e.record.subject for e in compress(entries, (not each.refusal for each in located))}
    return [person.name for person in everyone if person.name not in usable]


def _calibration(job: Job, cache: Cache, learnt: Learnt) -> Calibration:
    training, describer = learnt.training, learnt.describer
    return cache.get_or_make(
        key_of(describer.key, "calibration", training.locator.settings.of_stages("classify")),
        Calibration,
        lambda: calibrate.calibrate(
            training.faces,
            training.subjects,
            describer.background,
            learnt.templates.values,
            map=job.map,
            watch=lambda step: job.progress(step.stage, step.done, step.total),
        ),
    )
