"""How the window feels: start-up, dragging, switching overlays, and stalls during training.

    xvfb-run -s "-screen 0 1920x1200x24" python tests/benchmarks/window.py [--scan FILE]

Without --scan it drags a generated 640 × 480 surface in which every pixel is valid.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

FIRST_WINDOW = """
import sys
from PySide6.QtCore import QTimer
from face3d_gui.__main__ import main
from face3d_gui.ui.rail import Rail

def painted(self, event):
    print(flush=True)
    QTimer.singleShot(0, self.window().close)

Rail.paintEvent = painted
sys.exit(main())
"""


def first_window(workspace):
    """Seconds from starting Python to the first paint."""
    began = time.perf_counter()
    command = [sys.executable, "-c", FIRST_WINDOW, "--workspace", str(workspace)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline(), "the window never opened"
        return time.perf_counter() - began


def full_scan(folder):
    """A generated head before a wall, so that all 307,200 pixels are drawn."""
    import numpy as np

    from face3d_gui.scans import Source
    from face3d_gui.synthetic import FINE
    from face3d_gui.synthetic.scanner import capture

    scan = capture(0, sensor=FINE)
    scan.depth[scan.depth == 0] = np.percentile(scan.depth[scan.depth > 0], 99) * 1.1
    return Source(scan.save(folder / "full.png"), scan.camera)


def wait_until(condition):
    from PySide6.QtCore import QEventLoop, QTimer

    loop, timer, ticks = QEventLoop(), QTimer(interval=5), [time.perf_counter()]
    timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), condition() and loop.quit()))
    timer.start()
    loop.exec()
    return max(later - earlier for earlier, later in pairwise(ticks))


def timed(act):
    from PySide6.QtWidgets import QApplication

    began = time.perf_counter()
    act()
    QApplication.processEvents()
    return time.perf_counter() - began


def frames_a_second(views):
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    view, middle = views.raw, views.raw.rect().center()
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=middle)
    timed(lambda: QTest.mouseMove(view, middle + QPoint(10, 0)))
    before = view.renders
    moves = [middle + QPoint(step - 30, 0) for step in range(60)]
    seconds = sum(timed(lambda to=to: QTest.mouseMove(view, to)) for to in moves)
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=middle)
    return (view.renders - before) / seconds


def measure(folder, scan, size):
    from PySide6.QtWidgets import QApplication

    from face3d_gui import engine
    from face3d_gui.scene.overlays import OVERLAYS
    from face3d_gui.synthetic import write_population
    from face3d_gui.ui.app import open_window
    from face3d_gui.workspace import Workspace, datasets

    manifest = write_population(folder / "scans", (24, 3), (0, 0))
    workspace = Workspace.open(folder / "workspace")
    imported = engine.import_dataset(engine.Job(), workspace, [manifest])
    starts = [first_window(workspace.root) for _ in range(4)][1:]
    print(f"First window: {statistics.median(starts):.2f} s")

    _app = QApplication([])
    window = open_window(workspace=workspace.root)
    window.resize(*size)
    session = window.session
    session.inspect(scan or full_scan(folder))

    def idle():
        return not session.jobs.tasks

    inspector = window.page("scans").inspector
    stall = wait_until(lambda: idle() and inspector.views.raw.renders)
    print(f"Longest stall while the first 3D view opens: {stall * 1000:.0f} ms")
    records = datasets.records_of(workspace, imported.dataset_id)
    training = session.run("Training", engine.train, workspace, records)
    print(
        f"Longest stall during training: {wait_until(lambda: not training.running) * 1000:.0f} ms"
    )
    drawn = inspector.views.raw.renders
    stall = wait_until(lambda: idle() and inspector.views.raw.renders > drawn)
    print(f"Longest stall while the scan is drawn again for the new model: {stall * 1000:.0f} ms")

    triangles = len(inspector.inspection.sight.raw.cells)
    rate = frames_a_second(inspector.views)
    print(f"Dragging {triangles:,} triangles, two linked views: {rate:.0f} frames a second")
    rested = time.perf_counter() + 0.5
    wait_until(lambda: time.perf_counter() > rested)
    switches = [timed(lambda name=name: inspector.set_overlay(name)) * 1000 for name in OVERLAYS]
    median = statistics.median(switches)
    print(f"Switching an overlay: {median:.0f} ms, at most {max(switches):.0f} ms")
    window.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scan", type=Path)
    parser.add_argument("--size", type=int, nargs=2, default=(1366, 768))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in ("CONFIG", "DATA", "STATE"):
            os.environ[f"XDG_{name}_HOME"] = str(Path(folder, name))
        os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
        measure(Path(folder), arguments.scan, arguments.size)


if __name__ == "__main__":
    main()
