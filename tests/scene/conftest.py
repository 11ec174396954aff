import pytest

from face3d_gui.engine.viewing import view_scan


@pytest.fixture
def sight(job, trained, strangers, quick):
    return view_scan(job, trained, strangers[0][0], quick)
