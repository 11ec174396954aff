"""Parts that pages are built from. `plot` loads pyqtgraph, so import it from its own module."""

from face3d_gui.ui.widgets.controls import (
    Choice,
    Segments,
    button,
    column,
    icon_button,
    panel,
    row,
    scrolling,
    search_box,
)
from face3d_gui.ui.widgets.dataset_choice import DatasetChoice
from face3d_gui.ui.widgets.face_view import FaceView
from face3d_gui.ui.widgets.map_view import MapView
from face3d_gui.ui.widgets.panels import Banner, Card, EmptyState, Facts, Glyph
from face3d_gui.ui.widgets.scan_grid import ScanGrid
from face3d_gui.ui.widgets.scan_picker import ScanPicker, entries_from_files, pick_scans
from face3d_gui.ui.widgets.settings_form import SettingsForm
from face3d_gui.ui.widgets.text import Badge, ElidedLabel, Label, counted, literal, sentence, tip

__all__ = [
    "Badge",
    "Banner",
    "Card",
    "Choice",
    "DatasetChoice",
    "ElidedLabel",
    "EmptyState",
    "FaceView",
    "Facts",
    "Glyph",
    "Label",
    "MapView",
    "ScanGrid",
    "ScanPicker",
    "Segments",
    "SettingsForm",
    "button",
    "column",
    "counted",
    "entries_from_files",
    "icon_button",
    "literal",
    "panel",
    "pick_scans",
    "row",
    "scrolling",
    "search_box",
    "sentence",
    "tip",
]
