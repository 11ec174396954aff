"""Every score of a run, in the forms that other tools read."""

import csv
import io
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from face3d_gui.evaluation.bee import IGNORED, MATCH, NON_MATCH, BeeMatrix
from face3d_gui.evaluation.scores import Protocol, ScoreTable
from face3d_gui.evaluation.trials import trials_of
from face3d_gui.files import replacing
from face3d_gui.scans.dataset import Record

_BOB_HEADER = b"probe_template_id,probe_subject_id,bio_ref_template_id,bio_ref_subject_id,score\n"


def write_bob(table: ScoreTable, path: Path) -> None:
    """Every counted ordered pair, with `nan` where either scan failed."""
    ids = np.array([_csv_fields(record).replace(b"%", b"%%") for record in table.records], object)
    counted, compared = table.counted(), table.compared()
    with replacing(path) as temporary, temporary.open("wb") as file:
        file.write(_BOB_HEADER)
        for reference, probes in enumerate(counted):
            scores = np.where(compared[reference], table.scores[reference], np.nan)[probes]
            # One format call for a whole row of the matrix. Nine digits restore any float32.
            line_end = b"," + ids[reference] + b",%.9g\n"
            file.write(line_end.join([*ids[probes], b""]) % tuple(scores.tolist()))


def _csv_fields(record: Record) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow((record.name, record.subject))
    return line.getvalue().removesuffix("\r\n").encode(errors="surrogateescape")


def write_bee(table: ScoreTable, path: Path) -> None:
    """The matrix, and beside it `<stem>_mask.mtx`, `<stem>_target.xml` and `<stem>_query.xml`."""
    trials = trials_of(table, Protocol("", "", table.counted()))
    marks = np.full(trials.scores.shape, IGNORED, dtype=np.uint8)
    marks[trials.genuine], marks[trials.impostor] = MATCH, NON_MATCH
    scores = np.nan_to_num(trials.scores, copy=False)  # A miss becomes the lowest float32.
    scores[~trials.counted] = np.finfo(np.float32).min
    mask, target, query = (
        path.parent / f"{path.stem}_{end}" for end in ("mask.mtx", "target.xml", "query.xml")
    )
    with ExitStack() as together:  # None is replaced until all four are written.
        for sigset in (target, query):
            together.enter_context(replacing(sigset)).write_bytes(_sigset(table.records))
        for destination, values in ((mask, marks), (path, scores)):
            with together.enter_context(replacing(destination)).open("wb") as file:
                file.write(BeeMatrix(target.name, query.name, values.T).header())
                file.write(np.ascontiguousarray(values.T).data)


def _sigset(records: Sequence[Record]) -> bytes:
    root = ElementTree.Element("biometric-signature-set")
    for record in records:
        signature = ElementTree.SubElement(root, "biometric-signature", name=record.subject)
        attributes = {"name": record.tags.get("recording", record.name), "file-name": record.name}
        ElementTree.SubElement(signature, "presentation", attributes)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
