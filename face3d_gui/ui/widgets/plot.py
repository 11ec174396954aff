"""A pyqtgraph plot in the theme's colours. Importing this loads pyqtgraph, so do it late."""

import html
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from face3d_gui.ui import theme

pg.setConfigOptions(antialias=True)


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Subclasses draw in `redraw`, which is called again when the theme changes."""

    def __init__(self, x_label: str = "", y_label: str = "", *, legend: bool = False) -> None:
        super().__init__(background=None, enableMenu=False)
        self._labels = {"bottom": x_label, "left": y_label}
        self.setAccessibleName(f"{y_label} against {x_label}")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.hideButtons()
        self.plotItem.showGrid(x=True, y=True, alpha=0.16)
        self.plotItem.layout.setContentsMargins(0, 8, 12, 0)
        self.legend: Any = self.plotItem.addLegend(offset=(-10, -10)) if legend else None
        self._colour_axes()
        theme.changed.connect(self._follow_theme)

    def redraw(self) -> None:
        pass

    def set_labels(self, x_label: str, y_label: str) -> None:
        self._labels = {"bottom": x_label, "left": y_label}
        self._colour_axes()

    def curve(self, x: Any, y: Any, series: int = 0, name: str = "", **options: Any) -> Any:
        """A line in the colour of that series. `name` is plain text, for the legend."""
        options.setdefault("pen", pg.mkPen(series_colour(series), width=2))
        return self.plotItem.plot(x, y, name=html.escape(name) or None, **options)

    def clicked_at(self, event: Any) -> Any:
        """Where a click of the scene fell, on the axes' scales. None outside them."""
        box, place = self.plotItem.vb, event.scenePos()
        return box.mapSceneToView(place) if box.sceneBoundingRect().contains(place) else None

    def _follow_theme(self) -> None:
        self._colour_axes()
        self.redraw()

    def _colour_axes(self) -> None:
        colours = theme.palette()
        self.setBackground(colours.card)
        for side, text in self._labels.items():
            axis = self.plotItem.getAxis(side)
            axis.setPen(colours.faint)
            axis.setTextPen(colours.muted)
            axis.setStyle(tickFont=theme.font(11), maxTickLevel=1)
            axis.enableAutoSIPrefix(False)
            axis.setLabel(html.escape(text), **{"color": colours.muted, "font-size": "12px"})
        if self.legend is not None:
            self.legend.setLabelTextColor(colours.text)
            self.legend.setBrush(colours.card)
            self.legend.setPen(colours.border)


def series_colour(index: int, alpha: int = 255) -> QColor:
    series = theme.palette().series
    colour = QColor(series[index % len(series)])
    colour.setAlpha(alpha)
    return colour
