"""The report's two plots, as SVG. They hold no text of a user's, and suit a light page and a dark one."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from factfold.analysis.evaluate.backtest import METHODS, Backtest
from factfold.analysis.evaluate.scores import reliability, trade_off
from factfold.errors import MissingExtraError

try:
    import matplotlib.style
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
except ImportError:
    raise MissingExtraError("The report", "report") from None

_BLUE, _ORANGE, _GREY, _GREEN, _PURPLE = "#4a7fe8", "#d98a0b", "#7b8494", "#1fa06c", "#c265a8"
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "factfold",
    "savefig.transparent": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), _GREY),
}


@contextmanager
def _chart(svg: io.BytesIO) -> Iterator[Axes]:
    with matplotlib.style.context(["default", _STYLE]):
        figure = Figure(figsize=(4.5, 4.2), layout="constrained")
        axes = figure.add_subplot()
        yield axes
        if axes.get_legend_handles_labels()[0]:
            figure.legend(loc="outside upper center", ncols=3, fontsize=9, columnspacing=1)
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))


def reliability_diagram(result: Backtest) -> bytes:
    with _chart(svg := io.BytesIO()) as axes:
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
    with _chart(svg := io.BytesIO()) as axes:
        for method, label, colour in _confidences(result):
            curve = trade_off(result.tallies_of(method), result.votes)
            axes.plot(curve["coverage"], curve["precision"], ".-", color=colour, label=label)
        for method, marker, colour in zip(METHODS[1:], "s^x", (_GREEN, _PURPLE, _GREY), strict=True):
            if (figures := result.figures(method))["precision"] is not None:
                point = figures["coverage"], figures["precision"]
                axes.plot(*point, marker, color=colour, label=method.replace("_", " "))
        lowest = axes.get_ylim()[0]
        _shares(axes, "coverage", "precision")
        axes.set_ylim(min(max(lowest, -0.03), 0.9), 1.01)
    return svg.getvalue()


def _confidences(result: Backtest) -> list[tuple[str, str, str]]:
    both = (("factfold", "confidence", _ORANGE), ("calibrated", "calibrated", _BLUE))
    return [entry for entry in both if len(result.tallies_of(entry[0]))]


def _shares(axes: Axes, across: str, up: str) -> None:
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel=across, ylabel=up)
    axes.grid(color=_GREY, alpha=0.2)
    axes.set_axisbelow(True)
