"""Writing saved runs and the log in the forms that other tools read."""

import csv
from collections.abc import Sequence
from pathlib import Path

from face3d_gui import evaluation
from face3d_gui.engine.job import Job
from face3d_gui.engine.studies import distinctions
from face3d_gui.errors import InputError
from face3d_gui.evaluation.table_files import spreadsheet_text
from face3d_gui.files import replacing
from face3d_gui.workspace import Workspace, log, runs

_SCORE_FORMS = {"bob": (evaluation.write_bob, ".csv"), "bee": (evaluation.write_bee, ".mtx")}


def export_scores(
    job: Job, workspace: Workspace, run_id: int, folder: Path, form: str = "bob"
) -> list[Path]:
    """One file for each trial. `form` is bob or bee."""
    workspace.check_output(folder)
    write, suffix = _SCORE_FORMS[form]
    trials = runs.trials_of(workspace, run_id)
    names = distinctions([trial.results[0].settings for trial in trials])
    files = [folder / ("_".join(parts) + suffix) for parts in names]
    for trial, file in zip(job.counting("Writing scores", trials, len(trials)), files, strict=True):
        write(runs.load_trial(workspace, trial.id)[1].table, file)
    return files


def export_results(
    job: Job, workspace: Workspace, run_ids: Sequence[int], file: Path, form: str
) -> None:
    """`form` is report, table, or one of `evaluation.PLOTS`."""
    workspace.check_output(file)
    job.progress(f"Writing {file.name}")
    chosen = [run for run in reversed(runs.all_runs(workspace)) if run.id in run_ids]
    results = [
        result.of_run(run.id) if chosen[1:] else result
        for run in chosen
        for trial in runs.trials_of(workspace, run.id)
        for result in trial.results
    ]
    if not results:
        raise InputError("There are no results to export.")
    if form == "report":
        evaluation.write_report(
            results,
            file,
            title="; ".join(dict.fromkeys(run.title for run in chosen)),
            dataset=", ".join(dict.fromkeys(run.dataset for run in chosen)),
            synthetic=any(run.synthetic for run in chosen),
        )
    elif form == "table":
        evaluation.write_table(results, file)
    else:
        evaluation.write_plot(results, form, file)


def export_log(job: Job, workspace: Workspace, file: Path) -> None:
    workspace.check_output(file)
    job.progress("Writing the log")
    with (
        replacing(file) as temporary,
        temporary.open("w", newline="", encoding="utf-8-sig") as stream,
    ):
        writer = csv.writer(stream)
        writer.writerow(("time", "action", "subject", "scan", "outcome", "score", "threshold"))
        for entry in reversed(log.latest(workspace)):
            texts = (entry.time, entry.action, entry.subject, entry.scan, entry.outcome)
            writer.writerow((*map(spreadsheet_text, texts), entry.score, entry.threshold))
