"""The table of results, with its notes."""

from collections.abc import Sequence

from face3d_gui import evaluation
from face3d_gui.evaluation import Result
from face3d_gui.ui.pages.evaluate_runs import Line
from face3d_gui.ui.widgets import Card, Label, counted
from face3d_gui.ui.widgets.plot import series_colour
from face3d_gui.ui.widgets.table import Cell, Table

_ROW, _MOST_ROWS = 40, 3.5


class ResultsTable(Card):
    def __init__(self) -> None:
        super().__init__(padding=10)
        self._lines: Sequence[Line] = ()
        self._deployed = False
        self.table = Table("Results", self._cells, _ROW)
        self.table.setStyleSheet("QTableView { font-size: 12px; }")
        self.notes = Label("", "small", wrap=True)
        self.body.setSpacing(4)
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self.notes)

    def show_lines(self, lines: Sequence[Line], current: Line) -> None:
        results = [line.result for line in lines]
        if lines is not self._lines:
            self._lines, self._deployed = lines, evaluation.any_deployed(results)
            method, _, *figures = evaluation.table_columns(self._deployed)
            titles = [f"{method}\nand protocol", *map(_in_two_lines, figures)]
            self.table.set_columns(titles, wide=[], numbers=len(figures))
            self.table.set_items(lines)
        self.table.set_current(current)
        self.table.setMinimumHeight(54 + round(_ROW * min(len(lines), _MOST_ROWS)))
        self.table.setMaximumHeight(58 + _ROW * len(lines))
        self.notes.setText(
            f"{' '.join(_notes(current.result))}\n{' '.join(evaluation.footnotes(results))}".strip()
        )

    def _cells(self, line: Line) -> list[Cell]:
        method, protocol, *figures = evaluation.table_cells(line.result, self._deployed)
        colour = series_colour(self._lines.index(line)) if line in self._lines else None
        cells = [Cell(f"{method.text}\n{protocol.text}", picture=colour)]
        for cell in figures:
            tone = "neutral" if cell.rate and not cell.rate.supported else ""
            cells.append(Cell(f"{cell.text}\n{cell.interval}".strip(), cell.number, tone))
        return cells


def _in_two_lines(title: str) -> str:
    for word in (" at ", " to "):
        if word in title:
            return title.replace(word, f"{word.rstrip()}\n")
    return title.replace(" ", "\n")


def _notes(result: Result) -> list[str]:
    counts = result.measurement.counts
    return [
        f"{counted(counts.scans, 'scan')} of {counted(counts.subjects, 'subject')}: "
        f"{counts.genuine_pairs:,} genuine and {counts.impostor_pairs:,} impostor pairs.",
        f"Failed, and counted as misses: {counts.failed_scans:,}. Corrected: {result.corrected:,}.",
        *result.notes,
    ]
