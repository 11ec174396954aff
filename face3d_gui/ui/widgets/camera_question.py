"""Asking which camera took depth images that come without one."""

from dataclasses import replace

from PySide6.QtWidgets import QFormLayout, QWidget

from face3d_gui.errors import InputError
from face3d_gui.scans import COMMON_CAMERAS, Camera, read_camera
from face3d_gui.ui.widgets import dialogs
from face3d_gui.ui.widgets.controls import Choice, button, row
from face3d_gui.ui.widgets.text import Label

_DEPTH_UNITS = {
    None: "As the camera has it",
    1000: "1 mm",
    4000: "0.25 mm",
    5000: "0.2 mm",
    8000: "0.125 mm",
    10000: "0.1 mm",
}


class CameraQuestion(QWidget):
    """Offers the common cameras whose pictures have the shape of `size`, or a camera file."""

    def __init__(self, size: tuple[int, int]) -> None:
        super().__init__()
        self._size = width, height = size
        fitting = [
            (name, camera)
            for name, camera in COMMON_CAMERAS.items()
            if abs(camera.width * height / (camera.height * width) - 1) < 0.01
        ]
        self._options = {
            camera: f"{name}, {camera.width} × {camera.height}"
            for name, camera in sorted(fitting, key=lambda pair: pair[1].width != width)
        }
        self.cameras = Choice("Camera", self._options).keep_narrow(20)
        self.units = Choice("Depth unit", _DEPTH_UNITS)
        self.note = Label(
            "These are nominal values. Your sensor's own calibration is better."
            if fitting
            else f"No common camera takes {width} × {height} pictures. Choose its file.",
            "small",
            wrap=True,
        )
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        self.from_file = button("From a file…", "file", self._from_file)
        form.addRow(Label("Camera"), row((self.cameras, 1), self.from_file))
        form.addRow(Label("Depth unit"), self.units)
        form.addRow(self.note)

    @property
    def camera(self) -> Camera | None:
        chosen: Camera | None = self.cameras.value
        if chosen is None or self.units.value is None:
            return chosen
        return replace(chosen, units_per_metre=self.units.value)

    def _from_file(self) -> None:
        if path := dialogs.open_file(self, "Choose the camera file", "Cameras (*.json)"):
            try:
                camera = read_camera(path, self._size)
            except InputError as error:
                self.note.setText(str(error))
                return
            self._options[camera] = path.name
            self.note.setText("")
            self.cameras.set_options(self._options)
            self.cameras.choose(camera)


def ask_camera(parent: QWidget, size: tuple[int, int]) -> Camera | None:
    question = CameraQuestion(size)
    why = Label(
        f"There is no camera file beside this {size[0]} × {size[1]} depth image. "
        "Without a camera, its pixels can't be turned into millimetres.",
        wrap=True,
    )
    dialog = dialogs.Dialog(parent, "Which camera took it?", why, question, accept="Use camera")
    return question.camera if dialog.ask() else None
