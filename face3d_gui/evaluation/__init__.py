"""Scores to curves and figures: protocols, metrics and exports."""

from face3d_gui.evaluation.bee import BeeMatrix
from face3d_gui.evaluation.export import (
    PLOTS,
    read_bee,
    write_bee,
    write_bob,
    write_plot,
    write_report,
    write_table,
)
from face3d_gui.evaluation.measurement import FARS, Counts, Curve, Histograms, Measurement, Rate
from face3d_gui.evaluation.metrics import measure, rates_at_threshold
from face3d_gui.evaluation.plots import probit
from face3d_gui.evaluation.protocols import PROTOCOLS, make_protocol
from face3d_gui.evaluation.result import PALETTE, Result
from face3d_gui.evaluation.scores import Protocol, ScoreTable
from face3d_gui.evaluation.splits import folds, split
from face3d_gui.evaluation.table import (
    SYNTHETIC_NOTE,
    UNSUPPORTED_NOTE,
    Cell,
    any_deployed,
    footnotes,
    rate_text,
    table_cells,
    table_columns,
    table_row,
)
from face3d_gui.evaluation.triage import Pair, worst_pairs

__all__ = [
    "FARS",
    "PALETTE",
    "PLOTS",
    "PROTOCOLS",
    "SYNTHETIC_NOTE",
    "UNSUPPORTED_NOTE",
    "BeeMatrix",
    "Cell",
    "Counts",
    "Curve",
    "Histograms",
    "Measurement",
    "Pair",
    "Protocol",
    "Rate",
    "Result",
    "ScoreTable",
    "any_deployed",
    "folds",
    "footnotes",
    "make_protocol",
    "measure",
    "probit",
    "rate_text",
    "rates_at_threshold",
    "read_bee",
    "split",
    "table_cells",
    "table_columns",
    "table_row",
    "worst_pairs",
    "write_bee",
    "write_bob",
    "write_plot",
    "write_report",
    "write_table",
]
