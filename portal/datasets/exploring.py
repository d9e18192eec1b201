"""The explorer's charts and table, for any window of a log, from its overview."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.logs.channels.headers import bracketed_unit
from analytics.logs.channels.units import known_unit
from analytics.logs.clock import Clock
from analytics.logs.log import Channel, Period
from analytics.logs.overview import Overview, Points
from analytics.results import charts, palette
from analytics.results.result import Chart

MOST_CHANNELS = 8
SAMPLE_ROWS = 100_000
PANEL_HEIGHT = 160
TITLE_HEIGHT = 34
BINS = 40


def label(channel: Channel) -> str:
    """The channel's name, and its unit unless the name ends with that already."""
    stated = known_unit(bracketed_unit(channel.name)) or bracketed_unit(channel.name)
    return channel.name if channel.unit in ("", stated) else f"{channel.name} ({channel.unit})"


@dataclass(frozen=True)
class Window:
    overview: Overview
    clock: Clock
    start: float
    end: float
    excluded: Sequence[Period] = ()

    def lines(self, channels: Sequence[Channel]) -> Chart:
        """A panel for each channel, all on one time axis."""
        count = len(channels)
        height = PANEL_HEIGHT * count + (PANEL_HEIGHT if count < 3 else 0)
        time_axis = {
            "title": {"text": self.clock.axis_title},
            "type": "date" if self.clock.kind == "dates" else "linear",
            "range": charts.times(self.clock, [self.start, self.end]),
            "anchor": _axis("y", count - 1),
            "showspikes": True,
            "spikemode": "across",
            "spikethickness": 1,
        }
        shown = [p for p in self.excluded if p.end >= self.start and p.start <= self.end]
        layout: dict[str, Any] = {
            "height": height + 60,
            "margin": {"t": 8, "l": 64},
            "showlegend": False,
            "hovermode": "x",
            "xaxis": time_axis,
            "shapes": charts.shades(self.clock, shown, self.end - self.start),
            "annotations": [],
        }
        traces = []
        for panel, channel in enumerate(channels):
            top = 1 - panel / count - TITLE_HEIGHT / height
            domain = [max(0, 1 - (panel + 1) / count), top]
            layout[_axis("yaxis", panel)] = {
                "domain": domain,
                "fixedrange": True,
                "zeroline": False,
            }
            layout["annotations"].append(_panel_title(label(channel), top))
            traces += [
                trace | {"type": "scatter", "yaxis": _axis("y", panel)}
                for trace in self._traces(channel, palette.SERIES[panel])
            ]
        return Chart(data=traces, layout=layout)

    @cached_property
    def sample(self) -> tuple[Indices, int]:
        """Rows outside the excluded periods, and how many rows the window has in all."""
        rows, count = self.overview.sample(self.start, self.end, SAMPLE_ROWS)
        time, wanted = self.overview.time[rows], np.ones(len(rows), dtype=bool)
        for period in self.excluded:
            wanted[
                np.searchsorted(time, period.start) : np.searchsorted(time, period.end, "right")
            ] = False
        return rows[wanted], count

    def values(self, channel: Channel) -> Floats:
        return self.overview.values(channel.name, self.sample[0]).astype(float)

    def statistics(self, channel: Channel) -> list[float]:
        """Rows with a reading (%), mean, deviation, and the 0, 5, 50, 95 and 100% points."""
        values = self.values(channel)
        present = values[np.isfinite(values)]
        if not len(present):
            return [0.0, *[np.nan] * 7]
        points = np.percentile(present, [0, 5, 50, 95, 100]).tolist()
        return [
            100 * len(present) / len(values),
            float(present.mean()),
            float(present.std()),
            *points,
        ]

    def histogram(self, channel: Channel, panel: int) -> Chart:
        values = self.values(channel)
        present = values[np.isfinite(values)]
        low, high = (float(present.min()), float(present.max())) if len(present) else (0, 0)
        margin = max(abs(low) * 1e-9, 0.5 if low == high else 0)
        counts, edges = np.histogram(
            present.astype(np.float64), BINS, (low - margin, high + margin)
        )
        bars = {
            "type": "bar",
            "name": "% of readings",
            "x": charts.numbers((edges[:-1] + edges[1:]) / 2, 12),
            "y": charts.numbers(100 * counts / max(len(present), 1), 3),
            "marker": {"color": palette.SERIES[panel]},
        }
        layout = {"height": 220, "bargap": 0.05} | charts.axes(label(channel), "Readings (%)")
        return Chart(data=[bars], layout=layout)

    def scatter(self, across: Channel, up: Channel) -> tuple[Chart, float]:
        """With Pearson's correlation, which is NaN if either channel stands still."""
        x, y = self.values(across), self.values(up)
        both = np.isfinite(x) & np.isfinite(y)
        x, y = x[both], y[both]
        moves = len(x) > 1 and np.ptp(x) > 0 and np.ptp(y) > 0
        chart = charts.scatter({"Rows": (x, y)}, label(across), label(up))
        return chart, float(np.corrcoef(x, y)[0, 1]) if moves else np.nan

    def _traces(self, channel: Channel, colour: str) -> list[dict[str, Any]]:
        line = self.overview.line(channel.name, self.start, self.end)
        impossible = self.overview.impossible(channel.name, self.start, self.end)
        # A reading with a gap on both sides has no line to show it.
        absent = np.isnan(np.pad(line.values, 1, constant_values=np.nan))
        alone = absent[:-2] & ~absent[1:-1] & absent[2:]
        # Impossible readings are marked at the foot of the panel: -9999 would flatten the rest.
        foot = np.full(len(impossible.time), np.nanmin(line.values) if len(line.time) else 0)
        style = {"name": channel.unit or channel.name, "line": {"color": colour, "width": 1.2}}
        return [
            style | self._points(line) | {"mode": "lines"},
            style
            | self._points(Points(line.time[alone], line.values[alone]))
            | {"mode": "markers", "marker": {"size": 4}, "hoverinfo": "skip"},
            self._points(Points(impossible.time, foot))
            | {
                "mode": "markers",
                "marker": {"symbol": "x", "size": 7, "color": palette.GREY},
                "customdata": charts.numbers(impossible.values),
                "hovertemplate": "Impossible: %{customdata}<extra></extra>",
            },
        ]

    def _points(self, points: Points) -> dict[str, Any]:
        digits = 6 if points.values.itemsize == 4 else 12
        return {
            "x": charts.times(self.clock, points.time),
            "y": charts.numbers(points.values, digits),
        }


def _axis(name: str, panel: int) -> str:
    return f"{name}{panel + 1 if panel else ''}"


def _panel_title(text: str, top: float) -> dict[str, Any]:
    place = {"xref": "paper", "yref": "paper", "x": 0, "y": top, "yanchor": "bottom"}
    return place | {"text": text, "xanchor": "left", "showarrow": False, "font": {"weight": 600}}
