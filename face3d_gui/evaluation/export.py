"""Every writer, under one name. Each replaces its file atomically."""

from face3d_gui.evaluation.bee import read_bee
from face3d_gui.evaluation.plots import PLOTS, write_plot
from face3d_gui.evaluation.report import write_report
from face3d_gui.evaluation.score_files import write_bee, write_bob
from face3d_gui.evaluation.table_files import write_table

__all__ = [
    "PLOTS",
    "read_bee",
    "write_bee",
    "write_bob",
    "write_plot",
    "write_report",
    "write_table",
]
