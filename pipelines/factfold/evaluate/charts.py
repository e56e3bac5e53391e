"""The report's charts, as SVG."""

# `matplotlib.dates` has no annotations.
# mypy: disable-error-code="no-untyped-call"

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime

import polars as pl

from factfold.errors import MissingExtraError
from factfold.evaluate.backtest import METHODS, Backtest
from factfold.evaluate.scores import reliability, trade_off

try:
    import matplotlib.style
    from matplotlib.axes import Axes
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator
except ImportError:
    raise MissingExtraError("The report", "report") from None

_BLUE, _ORANGE, _GREY, _GREEN, _PURPLE = "#0072b2", "#e69f00", "#999999", "#009e73", "#cc79a7"
_STYLE = {
    # Users' text is never a formula, and the browser draws it, with fonts for every script.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "factfold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
}
_LABEL_LENGTH = 48
_TIMELINE_VALUES = 20
_TIMELINE_VOTES = 5000


@contextmanager
def _chart(svg: io.BytesIO, width: float, height: float) -> Iterator[Axes]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(width, height), layout="constrained")
        axes = figure.add_subplot()
        yield axes
        if axes.get_legend_handles_labels()[0]:
            figure.legend(loc="outside upper center", ncols=3)
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))


def bars(labels: Sequence[str], series: Mapping[str, Sequence[int]]) -> bytes:
    """One horizontal bar for each label, stacked from up to three series."""
    with _chart(svg := io.BytesIO(), 9.2, 0.9 + 0.3 * len(labels)) as axes:
        left = pl.zeros(len(labels), pl.Int64, eager=True)
        for (name, counts), colour in zip(series.items(), (_BLUE, _ORANGE, _GREY), strict=False):
            drawn = axes.barh(range(len(labels)), counts, left=left, color=colour, label=name)
            left += pl.Series(counts)
        axes.bar_label(drawn, [f"{total:,}" for total in left], padding=3)
        axes.set_xlim(0, 1.1 * max(1, *left))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        _label_rows(axes, labels)
    return svg.getvalue()


def reliability_diagram(result: Backtest) -> bytes:
    with _chart(svg := io.BytesIO(), 4.5, 4.2) as axes:
        axes.plot([0, 1], [0, 1], color=_GREY, linewidth=1, linestyle=":")
        for method, label, colour in _confidences(result):
            bins = reliability(result.tallies_of(method))
            said, agreed = bins["expected_hits"] / bins["predictions"], bins["hits"] / bins["predictions"]
            axes.plot(said, agreed, color=colour, label=label)
            axes.scatter(
                said, agreed, 6 + 250 * bins["predictions"] / bins["predictions"].sum(), color=colour
            )
        _shares(axes, "confidence", "share of episodes that agreed")
    return svg.getvalue()


def precision_against_coverage(result: Backtest) -> bytes:
    with _chart(svg := io.BytesIO(), 4.5, 4.2) as axes:
        for method, label, colour in _confidences(result):
            curve = trade_off(result.tallies_of(method), result.votes)
            axes.plot(curve["coverage"], curve["precision"], ".-", color=colour, label=label)
        for method, marker, colour in zip(METHODS[1:], "s^x", (_GREEN, _PURPLE, "black"), strict=True):
            if (figures := result.figures(method))["precision"] is not None:
                point = figures["coverage"], figures["precision"]
                axes.plot(*point, marker, color=colour, label=method.replace("_", " "))
        lowest = axes.get_ylim()[0]
        _shares(axes, "coverage", "precision")
        axes.set_ylim(min(max(lowest, -0.03), 0.9), 1.01)
    return svg.getvalue()


def timeline(marks: pl.DataFrame, facts: pl.DataFrame, as_of: datetime) -> bytes:
    """A row for each of the newest values: its votes and statements, and when it was a fact."""
    newest = pl.concat(
        [
            facts.select("row", "label", time=pl.col("valid_to").fill_null(as_of)),
            marks.select("row", "label", "time"),
        ]
    ).sort("time", "row", "label", descending=True)
    rows = newest.unique("row", keep="first", maintain_order=True).head(_TIMELINE_VALUES)
    heights = rows.select("row").with_row_index("height")
    marks = marks.join(heights, on="row").sort("time", "height").tail(_TIMELINE_VOTES)
    held = facts.join(heights, on="row").sort("valid_from", "height")
    with _chart(svg := io.BytesIO(), 9.2, 1.1 + 0.3 * len(rows)) as axes:
        if len(held):
            start, end = (
                date2num(held[name].fill_null(as_of).to_list()) for name in ("valid_from", "valid_to")
            )
            axes.barh(held["height"], end - start, 0.6, start, color="#b3d9f0", edgecolor=_BLUE, label="fact")
        for op, marker, colour in (
            ("vote", "|", "black"),
            ("assert", "D", _GREEN),
            ("retract", "x", _ORANGE),
        ):
            if len(own := marks.filter(op=op)):
                axes.plot(date2num(own["time"].to_list()), own["height"], marker, color=colour, label=op)
        first, last = axes.dataLim.intervalx
        margin = max(0.02 * (last - first), 0.5)
        axes.set_xlim(first - margin, last + margin)
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        _label_rows(axes, rows["label"].to_list())
    return svg.getvalue()


def _confidences(result: Backtest) -> list[tuple[str, str, str]]:
    both = (("factfold", "confidence", _ORANGE), ("calibrated", "calibrated", _BLUE))
    return [entry for entry in both if len(result.tallies_of(entry[0]))]


def _shares(axes: Axes, across: str, up: str) -> None:
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel=across, ylabel=up)
    axes.grid(color="#eeeeee")
    axes.set_axisbelow(True)


def _label_rows(axes: Axes, labels: Sequence[str]) -> None:
    # XML has no way to hold a control character.
    shown = ("".join(sign if sign.isprintable() else " " for sign in label) for label in labels)
    short = [text if len(text) <= _LABEL_LENGTH else f"{text[: _LABEL_LENGTH - 1]}…" for text in shown]
    axes.set_yticks(range(len(labels)), short)
    axes.set_ylim(len(labels) - 0.5, -0.5)
