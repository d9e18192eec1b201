"""Shows how the inputs were chosen."""

import numpy as np

from analytics.logs.log import Log
from analytics.results import charts
from analytics.results.result import Columns, Result
from analytics.results.words import counted, listed
from analytics.studies.regression.choice import Choice
from analytics.studies.regression.figures import target_title

MOST_COMPONENTS_SHOWN = 30
MOST_UNUSED_SHOWN = 10


def choice_finding(choice: Choice, log: Log) -> str:
    used = [f'"{candidate.channel}"' for candidate in choice.candidates if candidate.used]
    return (
        f"Of {counted(len(log.channels), 'channel')}, {len(choice.candidates)} went into the PCA, "
        f"which needs {counted(choice.components, 'component')} for "
        f"{sum(choice.variance_shares[: choice.components]):.0%} of their variance. "
        f"{counted(len(used), 'input')} {'was' if len(used) == 1 else 'were'} kept; the strongest "
        f"{'is' if len(used) == 1 else 'are'} {listed(used[:3])}."
    )


def add_components(result: Result, choice: Choice) -> None:
    shares = 100 * np.array(choice.variance_shares[:MOST_COMPONENTS_SHOWN])
    names = [str(number) for number in range(1, len(shares) + 1)]
    cumulative = ("Cumulative (%)", shares.cumsum())
    chart = charts.bars(
        names,
        {"Contribution": shares},
        "Principal component",
        "Share of the variance (%)",
        line=cumulative,
    )
    note = f"The first {choice.components} of {len(choice.variance_shares)} reach the threshold."
    result.add_figure(
        "variance", "Variance contribution", charts.in_sequence(chart), note, half=True
    )
    *scores, target = choice.scores
    if len(scores) == 2:
        titles = (f"PC{n + 1} ({shares[n]:.0f}% of the variance)" for n in (0, 1))
        chart = charts.scatter(
            {"Rows": (scores[0], scores[1])}, *titles, colour_by=(target_title(result), target)
        )
        result.add_figure("components", "The first two principal components", chart, half=True)


def add_correlations(result: Result, choice: Choice) -> None:
    names = [candidate.channel for candidate in choice.candidates[: len(choice.matrix) - 1]]
    chart = charts.correlation_matrix([*names, result.target], choice.matrix)
    note = "Without delay. The inputs come first, the strongest first, and the target last."
    result.add_figure("correlations", "Correlation matrix", chart, note)


def add_channels(result: Result, choice: Choice, log: Log) -> None:
    timed = log.clock.kind != "rows"
    shown = choice.candidates[: len(choice.cleaning.channels) + MOST_UNUSED_SHOWN]
    rows = [
        each.model_dump() | {"delay": each.delay * log.step if timed else each.delay}
        for each in shown
    ]
    columns: Columns = {
        "channel": "Channel",
        "used": "Input",
        "correlation": "Correlation",
        "delay": ("At a delay of", "s" if timed else "rows"),
        "minimum": "Minimum",
        "mean": "Mean",
        "maximum": "Maximum",
        "reason": "Why",
    }
    note = "Each channel is in its own unit. To overrule the choice, name the channels as inputs."
    if features := [feature.name for feature in choice.cleaning.features]:
        note += f" The models also get {listed(features, len(features))}, worked out from these."
    result.add_table("channels", "The inputs, and the strongest of the rest", columns, rows, note)
