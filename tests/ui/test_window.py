import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from face3d_gui.errors import InputError
from face3d_gui.settings import PRESETS, read_settings
from face3d_gui.ui import theme
from face3d_gui.ui.menus import recent_workspaces
from face3d_gui.ui.rail import PAGES
from face3d_gui.ui.widgets import SettingsForm, dialogs
from face3d_gui.workspace import Workspace, datasets
from tests import jobs
from tests.ui.clicking import beyond_the_keyboard, click, go

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="these are about X and its libraries")

# Runs the real program, and calls `act(window)` once it is up.
DRIVER = """
import sys
from PySide6.QtCore import QTimer
from face3d_gui.ui import app

def opened(*given, open_window=app.open_window):
    window = open_window(*given)
    QTimer.singleShot(0, lambda: act(window))
    return window

app.open_window = opened
sys.exit(app.run(workspace=sys.argv[1]))
"""


def run_program(workspace, act="def act(window): window.close()", **environment):
    return subprocess.run(
        [sys.executable, "-c", act + DRIVER, workspace],
        cwd=Path(__file__).parents[2],
        env={name: value for name, value in (os.environ | environment).items() if value},
        capture_output=True,
        text=True,
        timeout=120,
    )


def test_quitting_during_a_job_is_silent_and_the_window_stayed_light(trained):
    act = """
def act(window):
    from face3d_gui.ui.rail import PAGES
    from tests.jobs import hang

    def leave(pid):
        if not window.current_page.inspector.views.raw.renders:
            return QTimer.singleShot(20, lambda: leave(pid))
        heavy = {"numba", "scipy", "sklearn", "cv2", "trimesh", "matplotlib", "vtkmodules"}
        print(early, heavy & set(sys.modules))
        window.close()

    early, session = {"pyqtgraph"} & set(sys.modules), window.session
    for page in reversed(PAGES):
        session.go(page)
    window.current_page.set_mode("inspector")
    window.current_page.inspection.seen.connect(lambda: session.run("Job", hang, partial=leave))
"""
    ran = run_program(trained.root, act)
    assert (ran.returncode, ran.stderr, ran.stdout) == (0, "", "set() set()\n")


@on_linux
def test_an_unexpected_error_is_said_plainly_and_logged(tmp_path):
    act = """
def act(window):
    QTimer.singleShot(50, lambda: (print(window.current_page.banner.label.text()), window.close()))
    1 / 0
"""
    ran = run_program(tmp_path / "workspace", act)
    (log,) = (tmp_path / "home").rglob("face3d.log")
    assert (ran.returncode, ran.stderr) == (0, "")
    assert "Something went wrong" in ran.stdout and str(log) in ran.stdout
    assert "Traceback" in log.read_text() and "Traceback" not in ran.stdout


@on_linux
@pytest.mark.parametrize("library", ["libxcb-icccm.so.4", "libEGL.so.1"])
def test_a_missing_library_is_named_with_what_to_install(tmp_path, library):
    (tmp_path / library).touch()  # The loader finds this first, and can't use it.
    ran = run_program(tmp_path / "workspace", LD_LIBRARY_PATH=str(tmp_path))
    assert ran.returncode == 2 and library in ran.stderr and "apt-get install" in ran.stderr
    assert "Traceback" not in ran.stderr


@on_linux
def test_no_display_is_said_plainly(tmp_path):
    ran = run_program(tmp_path / "workspace", DISPLAY="", WAYLAND_DISPLAY="")
    assert ran.returncode == 2 and "there is no display" in ran.stderr


def test_looking_never_waits_behind_a_long_job(qtbot, make_window, settle):
    window = make_window(own_workers=True)
    session, heard = window.session, []
    session.run("Long", jobs.hang, partial=heard.append)
    session.look("view", jobs.process_id, done=lambda _: heard.append("superseded"))
    session.look("view", jobs.process_id, done=heard.append)
    qtbot.waitUntil(lambda: len(heard) == 2, timeout=60_000)
    assert set(heard) == {session.jobs.long.pid, session.jobs.quick.pid}
    assert window.job_bar.title.text() == "Long"
    click(window.job_bar.cancel)
    session.run("Bad", jobs.fail, InputError("<i>a.ply</i>: it is cut short"), quick=True)
    settle(window)
    label = window.current_page.banner.label
    assert label.text().startswith("<i>") and label.textFormat() == Qt.TextFormat.PlainText
    assert not window.job_bar.cancel.isVisible()


def test_another_programs_change_shows_by_itself(qtbot, make_window, trained):
    page = make_window(trained).current_page
    assert page.sheet.isVisible()
    datasets.remove(trained, 1)
    qtbot.waitUntil(page.welcome.isVisible, timeout=10_000)


def test_a_damaged_record_of_the_model_is_named_on_every_page(make_window, trained):
    with trained.writing() as db:
        db.execute("UPDATE model SET summary = x'00'")
    window = make_window(trained)
    for name in PAGES:
        assert str(trained.root) in go(window, name).banner.label.text()


def test_backup_restore_and_recent(make_window, trained, settle, tmp_path, monkeypatch):
    window = make_window(trained)
    actions = {a.text().replace("&", ""): a for a in window.menuBar().actions()[1].menu().actions()}
    for asked in ("save_file", "open_file"):
        monkeypatch.setattr(dialogs, asked, lambda *_: tmp_path / "backup.zip")
    monkeypatch.setattr(dialogs, "open_folder", lambda *_: tmp_path / "restored")
    for name in ("Back up…", "Restore a backup…"):
        actions[name].trigger()
        settle(window)
    assert recent_workspaces() == [tmp_path / "restored", trained.root]
    assert len(window.session.contents.people) == 2 and window.current_page.sheet.grid.scans
    monkeypatch.setattr(dialogs, "open_folder", lambda *_: tmp_path)
    actions["Open…"].trigger()
    assert "isn't a workspace" in window.current_page.banner.label.text()
    assert not (tmp_path / "workspace.sqlite").exists()


@pytest.mark.parametrize("name", ["light", "dark"])
def test_every_page_fits_a_small_screen_in_plain_text(qtbot, make_window, trained, name):
    window = make_window(trained)
    window.menus.set_theme(name)
    qtbot.waitUntil(window.isActiveWindow)
    for number, page in enumerate(PAGES, 1):
        QTest.keySequence(window, f"Ctrl+{number}")
        assert window.session.page == page
        assert not beyond_the_keyboard(window)
        corner = window.grab().toImage().pixelColor(84, 400)
        assert corner.name() == theme.palette().window and (corner.lightness() < 99) == (
            name == "dark"
        )
    assert window.minimumSizeHint().width() <= 1366 and window.minimumSizeHint().height() <= 700
    rich = [x for x in window.findChildren(QLabel) if x.textFormat() != Qt.TextFormat.PlainText]
    assert not [label.text() for label in rich if label.text()]


def test_the_layout_is_remembered(make_window, tmp_path):
    first = make_window(size=(1250, 700), own_workers=True)
    first.close()
    second = type(first)(Workspace.open(tmp_path / "other"))
    second.close()
    assert second.size() == first.size()


def test_settings_form_in_a_german_locale(qtbot, tmp_path, monkeypatch):
    qtbot.addWidget(form := SettingsForm())
    form.setLocale(QLocale("de_DE"))
    form.preset.choose("Paper, experiment 4")
    assert form.settings == PRESETS["Paper, experiment 4"]
    form.editors["pitch"].selectAll()
    QTest.keyClicks(form.editors["pitch"], "2,25")
    QTest.keyClick(form.editors["pitch"], Qt.Key.Key_Return)
    assert form.settings.pitch == 2.25 and form.preset.value == "Custom"
    form.editors["block"].setValue(4)
    form.editors["coefficients"].setValue(20)
    assert form.settings.coefficients == 15 and "16 coefficients" in form.problem.text()
    monkeypatch.setattr(dialogs, "save_file", lambda *_: tmp_path / "a.toml")
    form.save()
    assert read_settings(tmp_path / "a.toml") == form.settings
