"""Jobs that prepare what the inspector draws, from the pipeline's own objects."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from face3d_gui.arrays import Floats
from face3d_gui.engine.entries import ScanFile, entry_of
from face3d_gui.engine.heavy import localize, methods, represent
from face3d_gui.engine.inspecting import Finding, locator_for
from face3d_gui.engine.job import Job
from face3d_gui.engine.locating import Located
from face3d_gui.engine.model import deployed
from face3d_gui.engine.viewing_meshes import Mesh, cloud_mesh, grid_mesh, triangle_mesh
from face3d_gui.errors import InputError
from face3d_gui.geometry import Face, Localized
from face3d_gui.geometry.rigid import moved, pose_at
from face3d_gui.recognition import BlockView
from face3d_gui.scans import Scan, Source, read_scan
from face3d_gui.settings import Settings
from face3d_gui.workspace import Workspace, models
from face3d_gui.workspace.entry import Entry

_HEAD = 300.0  # mm across, with some shoulder: what a scan of unknown size is drawn as.


@dataclass(frozen=True, eq=False)
class Maps:
    """A face's representations and blocks."""

    face: Face
    angles: Floats
    normals: Floats
    shape_index: Floats
    blocks: BlockView | None  # None where no block fits on the face.
    of_model: bool  # Whether the blocks are the workspace's model's.


@dataclass(frozen=True, eq=False)
class Sight:
    """One scan. Its meshes are in the view's frame: mm, upright, with the nose tip at 0."""

    entry: Entry
    settings: Settings
    localized: Localized
    problems: tuple[str, ...]
    format: str
    points: int
    synthetic: bool
    raw: Mesh
    stages: dict[str, Mesh]
    to_view: Floats  # From the scan in mm.
    to_file: Floats  # From the view's frame.
    maps: Maps | None


def warm_up(job: Job) -> None:
    """Import and load compiled code now, so that the first scan opens quickly."""
    localize.localize, methods.blocks_of  # noqa: B018


def view_scan(job: Job, workspace: Workspace | None, scan: ScanFile, settings: Settings) -> Sight:
    entry = entry_of(workspace, scan)
    read = read_for_viewing(entry)
    job.check()
    reference = locator_for(workspace, settings).reference
    localized = localize.localize(read, settings, reference, trace=True)
    job.check()
    scale, to_view = _placement(read, localized)
    in_view = to_view @ np.diag([scale, scale, scale, 1])
    trace = localized.trace
    stages = {
        stage.name: grid_mesh(moved(stage.points, to_view), marked=stage.changed)
        for stage in (trace.stages[1:] if trace else ())
    }
    if trace and len(trace.stages) > 1:
        spikes = trace.stages[0].points[trace.stages[1].changed]
        stages["spikes"] = Mesh(moved(spikes, to_view))
    return Sight(
        entry,
        settings,
        replace(localized, trace=trace and replace(trace, stages=())),
        Finding(Located(localized)).problems,
        read.format,
        int(np.isfinite(read.points[..., 2]).sum()),
        read.synthetic or entry.record.tags.get("synthetic") == "yes",
        _mesh(read, in_view),
        stages,
        to_view,
        read.to_file @ np.linalg.inv(in_view),
        localized.face and view_maps(job, workspace, localized.face, settings),
    )


def view_maps(job: Job, workspace: Workspace | None, face: Face, settings: Settings) -> Maps:
    """Likelihoods come from the workspace's model, where it cuts blocks as `settings` do."""
    stored = models.current(workspace) if workspace else None
    background = None
    if stored and _blocks_key(stored.summary.settings) == _blocks_key(settings):
        background = deployed(stored).background
    blocks = None
    with suppress(InputError):  # Too little of a face for a block.
        blocks = methods.blocks_of(face, settings, background)
    return Maps(
        face,
        represent.represent(face, "angle")[..., 0],
        represent.represent(face, "normals"),
        represent.represent(face, "shape-index")[..., 0],
        blocks if blocks and len(blocks.corners) else None,
        background is not None,
    )


def read_for_viewing(entry: Entry) -> Scan:
    return _read(_Keyed(entry.source, entry.content))


@dataclass(frozen=True)
class _Keyed:
    source: Source
    content: str

    def __hash__(self) -> int:
        return hash(self.content)


@lru_cache(maxsize=1)  # Changing a setting needn't read the file again.
def _read(keyed: _Keyed) -> Scan:
    return read_scan(keyed.source, colours=True)


def _blocks_key(settings: Settings) -> object:
    return settings.pitch, settings.of_stages("describe") | {"rejected_share": 0}


def _placement(scan: Scan, localized: Localized) -> tuple[float, Floats]:
    """mm for each unit, and the pose in the view. A grid keeps the pose that it was scanned in."""
    if localized.pose is not None and localized.nose_tip is not None:
        nose = (np.linalg.inv(scan.to_file) @ (*localized.nose_tip, 1))[:3] * localized.scale
        return localized.scale, pose_at(nose, None if scan.is_grid else localized.pose[:3, :3])
    points = scan.points.reshape(-1, 3)
    low, middle, high = np.nanpercentile(points[:: len(points) // 50_000 + 1], (2, 50, 98), axis=0)
    scale = localized.scale
    if not scan.in_mm and scale == 1 and not 100 < (extent := max(high - low)) < 3000:
        scale = _HEAD / (extent or 1)
    return scale, pose_at(np.nan_to_num([*(low + high)[:2] / 2, middle[2]]) * scale)


def _mesh(scan: Scan, matrix: Floats) -> Mesh:
    points = moved(scan.points, matrix)
    if scan.is_grid:
        return grid_mesh(points, scan.colours)
    if scan.triangles is None:
        return cloud_mesh(points, scan.colours)
    return triangle_mesh(points, scan.triangles, scan.colours)
