"""From a source to a scan."""

from face3d_gui.errors import InputError
from face3d_gui.scans.correction import corrected
from face3d_gui.scans.depth import read_depth
from face3d_gui.scans.files import naming, read_bytes
from face3d_gui.scans.scan import Scan, Source


def read_scan(source: Source, *, colours: bool = False) -> Scan:
    if source.problem:
        raise InputError(f"{source.path.name}: {source.problem}")
    with naming(source.path):
        return corrected(read_depth(read_bytes(source.path), source), source)
