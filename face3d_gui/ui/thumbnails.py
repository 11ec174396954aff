"""The stored pictures of localized faces, tinted like the 3D views."""

from functools import lru_cache

from PySide6.QtGui import QColor, QImage, QPainter, QPixmap

from face3d_gui.scene.colours import CLAY, SHADOW
from face3d_gui.workspace import Workspace, surveys

_KEPT = 600  # A few screenfuls.


class Thumbnails:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.get = lru_cache(_KEPT)(self._read)

    def clear(self) -> None:
        self.get.cache_clear()

    def _read(self, content: str) -> QPixmap | None:
        """For a scan's content hash. None where it has no face, or awaits its survey."""
        data = surveys.thumbnail(self._workspace, content)
        grey = QImage.fromData(data or b"")
        if grey.isNull():
            return None
        tinted = grey.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        with QPainter(tinted) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Multiply)
            painter.fillRect(tinted.rect(), QColor(CLAY).lighter(104))
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Screen)
            painter.fillRect(tinted.rect(), QColor(SHADOW))
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
            painter.drawImage(0, 0, grey)
        return QPixmap.fromImage(tinted)
