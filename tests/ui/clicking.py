"""Doing what a user does, and failing where a user couldn't."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QSlider,
)

from face3d_gui.ui.widgets import MapView

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def click(widget):
    assert widget.isVisible() and widget.isEnabled()
    place = widget.rect().center()
    place.setX(min(place.x(), 10))  # A check box answers only on its box and its text.
    QTest.mouseClick(widget, LEFT, PLAIN, place)


def click_row(view, row, modifier=PLAIN):
    assert view.isVisible()
    index = view.model().index(row, 0)
    view.scrollTo(index)
    QTest.mouseClick(view.viewport(), LEFT, modifier, view.visualRect(index).center())


def click_scans(grid, paths):
    rows = {scan.entry.record.source.path: row for row, scan in enumerate(grid.scans)}
    for number, path in enumerate(paths):
        click_row(grid, rows[path], Qt.KeyboardModifier.ControlModifier if number else PLAIN)


def type_into(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)


def place_in(plot, x, y):
    return plot.mapFromScene(plot.plotItem.vb.mapViewToScene(QPointF(x, y)))


def go(window, page):
    click(window.rail.buttons[page])
    return window.current_page


def verify(window, settle, path, claim):
    """A stored scan. A claim of None asks who it is."""
    page = go(window, "verify")
    click_scans(page.question.picker.grid, [path])
    click(page.question.mode.buttons["identify" if claim is None else "verify"])
    if claim is not None:
        page.question.name.setEditText(claim)
    click(page.question.go)
    settle(window)
    return page.attempt


def beyond_the_keyboard(window):
    """The controls in sight that Tab never reaches. Arrows move within a group of buttons."""
    reached = set()
    while (focus := window.focusWidget()) not in reached:
        reached.add(focus)
        QTest.keyClick(focus, Qt.Key.Key_Tab)
    kinds = QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider
    missed = []
    for control in (each for kind in (*kinds, MapView) for each in window.findChildren(kind)):
        group = control.group() if isinstance(control, QAbstractButton) else None
        ways = {control, *(group.buttons() if group else ())}
        inner = isinstance(control, QHeaderView) or isinstance(control.parent(), kinds)
        if control.isVisible() and control.isEnabled() and not (inner or ways & reached):
            missed.append(control.accessibleName() or control)
    return missed


def tick_only(ticks, *values):
    for value, box in ticks.boxes.items():
        if box.isChecked() != (value in values):
            click(box)
