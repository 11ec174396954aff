import csv
from dataclasses import replace
from pathlib import Path

from face3d_gui.scans.dataset import Dataset, Record
from face3d_gui.scans.scan import LANDMARKS, Camera
from face3d_gui.scans.sources import SourceFinder


def read_dataset(path: Path, *, camera: Camera | None = None) -> Dataset:
    path = path / "manifest.csv" if path.is_dir() else path
    finder = SourceFinder(camera)
    records = []
    for row in csv.DictReader(path.read_text("utf-8-sig").splitlines()):
        name, subject, part = row.pop("path"), row.pop("subject"), row.pop("set", "")
        cells = {m: (row.pop(f"{m}_col", ""), row.pop(f"{m}_row", "")) for m in LANDMARKS}
        marks = {m: (float(c), float(r)) for m, (c, r) in cells.items() if c and r}
        source = replace(finder.source(path.parent / name), pixel_marks=marks)
        records.append(Record(name, subject, source, part, row))
    return Dataset(path.absolute().parent.name, tuple(records))
