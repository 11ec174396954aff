"""Figures for papers and reports. Matplotlib is imported only when one is drawn."""

import io
import textwrap
from collections.abc import Sequence
from pathlib import Path
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from face3d_gui.arrays import Floats
from face3d_gui.errors import InputError
from face3d_gui.evaluation.result import PALETTE, Result, for_export
from face3d_gui.evaluation.table import SYNTHETIC_NOTE, marked_label
from face3d_gui.files import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PLOTS = ("roc", "det", "cmc", "scores")
_DASHES = ("-", "--", "-.", ":")
_DET_TICKS = np.array([1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.05, 0.2, 0.5])
_STYLE: dict[str, Any] = {
    "text.parse_math": False,  # A dollar sign in a label is a dollar sign.
    "svg.fonttype": "none",
    "svg.hashsalt": "face3d",
    "font.size": 10,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.edgecolor": "#8A929C",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#E3E6EA",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.8,
}


def write_plot(
    results: Sequence[Result], kind: str, path: Path, *, synthetic: bool = False
) -> None:
    """PNG or SVG, by the suffix."""
    if kind not in PLOTS:
        raise InputError(f"there is no plot {kind!r}; there are {', '.join(PLOTS)}")
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"{path}: a plot is saved as .png or .svg")
    picture = draw(for_export(results, path, synthetic), kind, path.suffix.lower()[1:])
    with replacing(path) as temporary:
        temporary.write_bytes(picture)


def draw(results: Sequence[Result], kind: str, image_format: str) -> bytes:
    from matplotlib import style
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    labels = _legend(results)
    legend_lines = sum(label.count("\n") + 1 for label in labels)
    pens: list[dict[str, Any]] = [
        {"color": PALETTE[n % len(PALETTE)], "linestyle": _DASHES[n // len(PALETTE) % len(_DASHES)]}
        for n in range(len(results))
    ]
    with style.context(["default", _STYLE]):
        figure = Figure((6.4, 4.3 + 0.2 * legend_lines), dpi=200, layout="constrained")
        axes = figure.add_subplot()
        {"roc": _roc, "det": _det, "cmc": _cmc, "scores": _scores}[kind](axes, results, pens)
        if any(result.synthetic for result in results):
            axes.set_title(SYNTHETIC_NOTE, loc="right", fontsize=8, color="#5B6470")
        handles = [Line2D([], [], **pen) for pen in pens]
        figure.legend(handles, labels, loc="outside lower center")
        picture = io.BytesIO()
        figure.savefig(picture, format=image_format, metadata={"Date": None})
    return picture.getvalue()


def _legend(results: Sequence[Result]) -> list[str]:
    return [textwrap.fill(f"{marked_label(r)}, {r.protocol_title}", 80) for r in results]


def probit(shares: Floats) -> Floats:
    """The scale of a DET plot's axes, on which normal scores give a straight line."""
    return np.array([NormalDist().inv_cdf(share) for share in np.clip(shares, 1e-9, 1 - 1e-9)])


def _percents(shares: Floats) -> list[str]:
    return [np.format_float_positional(100 * share, precision=8, trim="-") for share in shares]


def _decade_below(pairs: int) -> float:
    """The power of ten at or below the least rate that so many pairs can show."""
    return float(10 ** -np.ceil(np.log10(max(pairs, 100))))


def _roc(axes: "Axes", results: Sequence[Result], pens: Sequence[dict[str, Any]]) -> None:
    for result, pen in zip(results, pens, strict=True):
        curve = result.measurement.curve
        shown = curve.far > 0
        axes.plot(curve.far[shown], 100 * curve.tar[shown], **pen)
    least = _decade_below(max(result.measurement.counts.impostor_pairs for result in results))
    ticks = 10.0 ** np.arange(round(np.log10(least)), 1)
    axes.set_xlim(least, 1)
    axes.set(xscale="log", xlabel="False accept rate (%)", ylabel="True accept rate (%)")
    axes.set_xticks(ticks, _percents(ticks))
    axes.minorticks_off()
    _within_percent(axes)


def _det(axes: "Axes", results: Sequence[Result], pens: Sequence[dict[str, Any]]) -> None:
    for result, pen in zip(results, pens, strict=True):
        curve = result.measurement.curve
        axes.plot(probit(curve.far), probit(1 - curve.tar), **pen)
    counts = [result.measurement.counts for result in results]
    ticks = np.r_[_DET_TICKS, 0.8, 0.95]
    far = ticks[ticks >= _decade_below(max(c.impostor_pairs for c in counts)) * 0.99][:-1]
    frr = ticks[ticks >= _decade_below(max(c.genuine_pairs for c in counts)) * 0.99]
    axes.axline((0, 0), slope=1, color="#8A929C", linewidth=0.8, linestyle=":")
    axes.set_xticks(probit(far), _percents(far))
    axes.set_yticks(probit(frr), _percents(frr))
    axes.set(xlim=probit(far[[0, -1]]), ylim=probit(frr[[0, -1]]))
    axes.set(xlabel="False accept rate (%)", ylabel="False reject rate (%)")


def _cmc(axes: "Axes", results: Sequence[Result], pens: Sequence[dict[str, Any]]) -> None:
    for result, pen in zip(results, pens, strict=True):
        cmc = result.measurement.cmc
        axes.plot(np.arange(1, len(cmc) + 1), 100 * cmc, **pen)
    last = max(2, *(len(result.measurement.cmc) for result in results))
    ticks = np.outer(10 ** np.arange(len(str(last))), (1, 2, 5)).ravel()
    axes.set_xlim(1, last)
    axes.set(xscale="log", xlabel="Rank", ylabel="Identification rate (%)")
    axes.set_xticks(ticks[ticks <= last], [str(tick) for tick in ticks[ticks <= last]])
    axes.minorticks_off()
    _within_percent(axes)


def _within_percent(axes: "Axes") -> None:
    low = float(np.clip(axes.get_ylim()[0], 0, 95))
    axes.set_ylim(low, 100 + (100 - low) / 100)


def _scores(axes: "Axes", results: Sequence[Result], pens: Sequence[dict[str, Any]]) -> None:
    for result, pen in zip(results, pens, strict=True):
        bins = result.measurement.histograms
        genuine, impostor = (
            counts / max(counts.sum(), 1) / np.diff(bins.edges)
            for counts in (bins.genuine, bins.impostor)
        )
        axes.stairs(genuine, bins.edges, fill=True, alpha=0.4, color=pen["color"])
        axes.stairs(impostor, bins.edges, linewidth=1.4, **pen)
        if result.threshold is not None:
            axes.axvline(result.threshold, color=pen["color"], linewidth=1, linestyle=":")
    axes.set(xlabel="Score (impostor pairs outlined, genuine pairs filled)", ylabel="Density")
