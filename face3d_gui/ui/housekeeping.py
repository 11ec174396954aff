"""Work that would otherwise fall at a bad moment, or on a wrong thread."""

import gc
import threading
from importlib import import_module

from PySide6.QtCore import QObject, QTimer

_EVERY = 1000  # ms


def collect_garbage_here(parent: QObject) -> None:
    """Python would collect on whichever thread allocates, but Qt's objects must die on this one."""

    def collect() -> None:
        counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
        if due := [age for age, (count, most) in enumerate(counts) if count > most]:
            gc.collect(max(due))

    gc.disable()
    timer = QTimer(parent, interval=_EVERY)
    timer.timeout.connect(collect)
    timer.start()


def preload_plots() -> None:
    """On the event loop, this import would hold up the first page that has a plot."""
    threading.Thread(target=import_module, args=("pyqtgraph",)).start()
