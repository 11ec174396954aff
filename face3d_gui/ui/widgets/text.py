"""Text that stays text. Qt would take a name such as <b>x</b> for markup, and & for a shortcut."""

import html
from datetime import datetime

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from face3d_gui.ui.theme import GRADE_TONES


def tip(text: str) -> str:
    """For a tooltip."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """For a button, tab or menu item."""
    return text.replace("&", "&&")


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def local_time(iso: str, form: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromisoformat(iso).astimezone().strftime(form)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def restyle(widget: QWidget, name: str, value: str) -> None:
    """Set a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


class Label(QLabel):
    """`role` is title, figure, heading, strong, muted, small or section."""

    def __init__(self, text: str = "", role: str = "", *, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)
        self.setWordWrap(wrap)

    def set_tone(self, tone: str) -> None:
        restyle(self, "tone", tone)


class ElidedLabel(Label):
    """One line that gives up its middle before it widens the window."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideMiddle, area.width() + 1
        )
        self.setToolTip(tip(self.text()) if text != self.text() else "")
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment() | Qt.TextFlag.TextSingleLine, text)


class Badge(Label):
    """`tone` is neutral, info, good, warning or bad."""

    def __init__(self, text: str = "", tone: str = "neutral") -> None:
        super().__init__(text)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setMinimumHeight(19)
        self.setProperty("tone", tone)

    def set(self, text: str, tone: str = "neutral") -> None:
        self.setText(text)
        self.set_tone(tone)
        self.setVisible(bool(text))

    def set_grade(self, grade: str) -> None:
        self.set(sentence(grade), GRADE_TONES[grade])
